#include "tools/query/sample_table.h"

#include "tools/query/keys.h"
#include "tools/query/sampled_sums.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A smaller gap between the samples and the exact count is only the last part-periods. */
#define LEAST_GAP 0.05

/* An event over all regions, wanted or not. */
struct event_total {
    double exact, estimate, lost, throttles, coverage;
    uint64_t counted_time, missed_time;
    double share;      /* of the time, in which it had a counter */
    uint32_t skid;     /* the worst of any process */
    char *when_unseen; /* the note of a row without samples */
};

struct samples {
    struct sampled_sums all;
    struct event_total *totals; /* by column */
    size_t total_count;
};

struct collector {
    struct samples *samples;
    const struct site_keying *keying;
    bool *wanted; /* by the summary's region */
    struct breakdown *breakdown;
};

static size_t key_of_site(const struct collector *collector, const struct site *site)
{
    const struct site_keying *keying = collector->keying;
    char *source = NULL, *name = keying->name(keying->context, site, &source);
    const size_t key =
        sampled_key(&collector->samples->all, 0, keying->kind, name, source ? source : "");
    free(name);
    free(source);
    return key;
}

static void collect_part(void *context, const struct launch_part *launch_part)
{
    const struct collector *collector = context;
    const struct part *part = launch_part->part;
    struct samples *samples = collector->samples;
    size_t *columns = must_alloc(part->sampled_count, sizeof *columns);
    size_t *keys = must_alloc(part->site_count, sizeof *keys); /* 0 until the site is met */
    for (size_t i = 0; i < part->sampled_count; i++)
        columns[i] = sampled_column(&samples->all, launch_part->model, &part->sampled[i]);
    while (samples->total_count < samples->all.column_count)
        *APPEND(samples->totals, samples->total_count) = (struct event_total){0};
    for (size_t i = 0; i < part->sample_count; i++) {
        const struct sample *sample = &part->samples[i];
        if (!launch_part->included[sample->process])
            continue;
        const size_t column = columns[sample->event], region = launch_part->regions[sample->region];
        samples->totals[column].estimate += (double)sample->events;
        if (region == NO_INDEX || !collector->wanted[region])
            continue;
        if (!keys[sample->site])
            keys[sample->site] = key_of_site(collector, &part->sites[sample->site]);
        const struct event_sum sum = {(double)sample->events, (double)sample->samples, 0};
        sample_sums_add(&samples->all.sums[0], column, sum);
        sample_sums_add(&samples->all.sums[keys[sample->site]], column, sum);
        const struct origin origin = {keys[sample->site], region,
                                      part->processes[sample->process].record.rank};
        breakdown_add(collector->breakdown, origin, part->sampled[sample->event].name, sum.events);
    }
    for (size_t i = 0; i < part->sample_total_count; i++) {
        const struct sample_total *more = &part->sample_totals[i];
        if (!launch_part->included[more->process])
            continue;
        struct event_total *total = &samples->totals[columns[more->event]];
        total->exact += (double)more->exact_count;
        total->lost += (double)more->lost;
        total->throttles += (double)more->throttles;
        total->counted_time += more->counted_time;
        total->missed_time += more->missed_time;
        if (more->skid && more->skid < SKID_COUNT && (!total->skid || more->skid < total->skid))
            total->skid = more->skid;
    }
    free(keys);
    free(columns);
}

static const char *const skid_notes[SKID_COUNT] = {
    [SKID_UNSTATED] = "",
    [SKID_ANY] = "; precision 0: a sample may skid many instructions past its cause",
    [SKID_CONSTANT] = "; precision 1: a sample skids a fixed way past its cause",
    [SKID_NONE_ASKED] = "; precision 2: a sample is as a rule on the instruction that caused it",
    [SKID_NONE] = "; precision 3: a sample is on the instruction that caused it",
};

static void note_gap(struct strings *notes, const struct event *event,
                     const struct event_total *total, double gap)
{
    struct text note = {0};
    text_addf(&note, "%s: ", event->name);
    if (total->share < 1)
        text_addf(&note,
                  "it had a counter for %s of the time, and is scaled up: " WHY_NO_COUNTER
                  "; in that time ",
                  figure_of(total->share, "fraction").text);
    text_addf(&note, "the samples stand for %s, and the %scount is %s; the gap is %s",
              figure_of(total->estimate, event->unit).text, total->share < 1 ? "" : "exact ",
              figure_of(total->exact, event->unit).text, figure_of(gap, "fraction").text);
    if (gap > LEAST_GAP && strcmp(event->unit, "ns") == 0)
        text_add(&note, " (time in the kernel is counted but not sampled)");
    if (total->lost > 0)
        text_addf(&note, "; %.0f samples were lost, so raise sa=", total->lost);
    if (total->throttles > 0)
        text_addf(&note,
                  "; the kernel throttled sampling %.0f times, so raise sa=", total->throttles);
    text_add(&note, skid_notes[total->skid]);
    strings_add(notes, note.data);
    free(note.data);
}

static char *describe_unseen(const struct event *event)
{
    if (event->period == 0)
        return must_strdup("no samples in the whole run");
    if (strcmp(event->unit, "ns") == 0)
        return must_format("less than about %s", figure_of((double)event->period, "ns").text);
    return must_format("fewer than about %llu events", (unsigned long long)event->period);
}

static void finish_column(struct samples *samples, size_t column, struct strings *notes)
{
    struct event *event = &samples->all.columns[column].event;
    struct event_total *total = &samples->totals[column];
    const struct event_sum sum = sample_sum(&samples->all.sums[0], column);
    total->share = counted_share(total->counted_time, total->missed_time);
    if (!event->cause[0] && total->share == 0) {
        free(event->cause);
        event->cause = must_strdup(NEVER_SAMPLED);
    }
    if (event->cause[0])
        return;
    if (!event->period && sum.samples > 0)
        event->period = (uint64_t)(sum.events / sum.samples);
    const double gap = total->exact > 0 ? 1 - total->estimate / total->exact : 0;
    total->coverage = total->share * (gap > LEAST_GAP ? 1 - gap : 1);
    total->when_unseen = total->share < 1 ? must_strdup("no samples while it had a counter")
                                          : describe_unseen(event);
    note_gap(notes, event, total, gap);
}

static bool open_samples(struct query_table *table, const struct query_request *request,
                         struct error *error)
{
    const struct summary *summary = results_summary(table->results);
    struct samples *samples = table->state = must_alloc(1, sizeof *samples);
    struct collector collector = {samples, request->keying,
                                  keys_matching(&summary->regions, request->region),
                                  request->breakdown};
    sampled_key(&samples->all, -1, KIND_PROGRAM, summary->regions.items[0].name, "");
    if (summary->has_samples)
        results_visit_parts(table->results, collect_part, &collector);
    free(collector.wanted);
    for (size_t column = 0; column < samples->all.column_count; column++)
        finish_column(samples, column, &table->notes);
    sampled_sums_lend(&samples->all, table);
    return samples->all.column_count ||
           fail(error,
                "nothing was sampled in this run; run it with -a hotspots or --sample EVENT");
}

static void close_samples(struct query_table *table)
{
    struct samples *samples = table->state;
    for (size_t column = 0; column < samples->total_count; column++)
        free(samples->totals[column].when_unseen);
    sampled_sums_clear(&samples->all);
    free(samples->totals);
    free(samples);
}

/* The number n of samples is taken to be Poisson, so that error = events / sqrt(n). Time without
 * a counter is taken to be like the rest, and that part is wholly uncertain. */
static struct value count_of(const struct query_table *table, const struct query_row *row,
                             size_t column)
{
    const struct event_total *total = &((const struct samples *)table->state)->totals[column];
    const struct event *event = &table->columns[column].event;
    const struct event_sum sum = sample_sum(row->sums, column);
    if (event->cause[0])
        return value_unavailable(NOTE_CAUSE, event->cause);
    if (sum.samples == 0)
        return value_unavailable(NOTE_CAUSE, total->when_unseen);
    const double events = rint(sum.events / total->share);
    struct value value = {.number = events,
                          .error = hypot(events / sqrt(sum.samples), events - sum.events),
                          .coverage = total->coverage,
                          .quality = QUALITY_ESTIMATED};
    if (total->share < 1)
        value_note(&value, NOTE_DOUBT, "sampled for part of the time: " WHY_NO_COUNTER);
    return value;
}

const struct table_type table_of_samples = {
    .sums_size = sizeof(struct sample_sums),
    .open = open_samples,
    .close = close_samples,
    .has_model = sampled_has_model,
    .count = count_of,
    .samples = sampled_samples,
};

static char *name_module(void *context, const struct site *site, char **source)
{
    (void)context, (void)source;
    return must_strdup(path_basename(site->module));
}

static char *name_function(void *context, const struct site *site, char **source)
{
    (void)context, (void)source;
    return must_strdup(site->function);
}

static char *name_line(void *context, const struct site *site, char **source)
{
    if (!site->line)
        return name_function(context, site, source);
    *source = must_format("%s:%u", path_basename(site->file), site->line);
    return must_format("%s@%s", site->inlined[0] ? site->inlined : site->function, *source);
}

const struct site_keying by_module = {KIND_MODULE, name_module, NULL};
const struct site_keying by_function = {KIND_FUNCTION, name_function, NULL};
const struct site_keying by_line = {KIND_LINE, name_line, NULL};

struct query_request request_for_samples(const struct query_request *request,
                                         const struct site_keying *keying)
{
    struct query_request samples = *request;
    samples.table = &table_of_samples;
    samples.keying = keying;
    samples.group_by = GROUP_BY_JOB;
    return samples;
}
