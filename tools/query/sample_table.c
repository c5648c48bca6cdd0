#include "tools/query/sample_table.h"

#include "tools/query/keys.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A smaller gap between the samples and the exact count is only the last part-periods. */
#define LEAST_GAP 0.05

struct sample_sums {
    struct event_sum {
        double events, samples;
    } * columns;
    size_t width;
};

/* An event over all regions, wanted or not. */
struct event_total {
    double exact, estimate, lost, throttles, coverage;
    char *when_unseen; /* the note of a row without samples */
};

struct samples {
    struct regions keys;
    struct sample_sums *sums; /* by key */
    struct count_column *columns;
    struct event_total *totals; /* by column */
    size_t sum_count, column_count, total_count;
};

struct collector {
    struct samples *samples;
    const struct site_keying *keying;
    bool *wanted; /* by the summary's region */
};

static struct event_sum sum_of(const struct sample_sums *sums, size_t column)
{
    return column < sums->width ? sums->columns[column] : (struct event_sum){0};
}

static void add_sample(struct sample_sums *sums, size_t column, const struct sample *sample)
{
    while (sums->width <= column)
        *APPEND(sums->columns, sums->width) = (struct event_sum){0};
    sums->columns[column].events += (double)sample->events;
    sums->columns[column].samples += (double)sample->samples;
}

static size_t add_key(struct samples *samples, int32_t parent, uint32_t kind, const char *name,
                      const char *source)
{
    const size_t key = regions_add(&samples->keys, parent, kind, name, source);
    if (key == samples->sum_count)
        *APPEND(samples->sums, samples->sum_count) = (struct sample_sums){0};
    return key;
}

static size_t key_of_site(const struct collector *collector, const struct site *site)
{
    const struct site_keying *keying = collector->keying;
    char *source = NULL, *name = keying->name(keying->context, site, &source);
    const size_t key = add_key(collector->samples, 0, keying->kind, name, source ? source : "");
    free(name);
    free(source);
    return key;
}

/* An event that failed on any node keeps the first cause. */
static size_t column_of_event(struct samples *samples, size_t model, const struct event *event)
{
    for (size_t i = 0; i < samples->column_count; i++) {
        struct event *known = &samples->columns[i].event;
        if (samples->columns[i].model != model || strcmp(known->name, event->name) != 0)
            continue;
        if (!known->cause[0]) {
            free(known->cause);
            known->cause = must_strdup(event->cause);
        }
        return i;
    }
    struct count_column *column = APPEND(samples->columns, samples->column_count);
    event_copy(&column->event, event);
    column->model = (uint32_t)model;
    *APPEND(samples->totals, samples->total_count) = (struct event_total){0};
    return samples->column_count - 1;
}

static void collect_part(void *context, const struct launch_part *launch_part)
{
    const struct collector *collector = context;
    const struct part *part = launch_part->part;
    struct samples *samples = collector->samples;
    size_t *columns = must_alloc(part->sampled_count, sizeof *columns);
    size_t *keys = must_alloc(part->site_count, sizeof *keys); /* 0 until the site is met */
    for (size_t i = 0; i < part->sampled_count; i++)
        columns[i] = column_of_event(samples, launch_part->model, &part->sampled[i]);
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
        add_sample(&samples->sums[0], column, sample);
        add_sample(&samples->sums[keys[sample->site]], column, sample);
    }
    for (size_t i = 0; i < part->sample_total_count; i++) {
        const struct sample_total *more = &part->sample_totals[i];
        if (!launch_part->included[more->process])
            continue;
        struct event_total *total = &samples->totals[columns[more->event]];
        total->exact += (double)more->exact_count;
        total->lost += (double)more->lost;
        total->throttles += (double)more->throttles;
    }
    free(keys);
    free(columns);
}

static void note_gap(struct strings *notes, const struct event *event,
                     const struct event_total *total, double gap)
{
    struct text note = {0};
    text_addf(&note, "%s: the samples stand for %s, and the exact count is %s; the gap is %s",
              event->name, figure_of(total->estimate, event->unit).text,
              figure_of(total->exact, event->unit).text, figure_of(gap, "fraction").text);
    if (gap > LEAST_GAP && strcmp(event->unit, "ns") == 0)
        text_add(&note, " (time in the kernel is counted but not sampled)");
    if (total->lost > 0)
        text_addf(&note, "; %.0f samples were lost, so raise sa=", total->lost);
    if (total->throttles > 0)
        text_addf(&note,
                  "; the kernel throttled sampling %.0f times, so raise sa=", total->throttles);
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
    struct event *event = &samples->columns[column].event;
    struct event_total *total = &samples->totals[column];
    const struct event_sum sum = sum_of(&samples->sums[0], column);
    if (event->cause[0])
        return;
    if (!event->period && sum.samples > 0)
        event->period = (uint64_t)(sum.events / sum.samples);
    const double gap = total->exact > 0 ? 1 - total->estimate / total->exact : 0;
    total->coverage = gap > LEAST_GAP ? 1 - gap : 1;
    total->when_unseen = describe_unseen(event);
    note_gap(notes, event, total, gap);
}

static bool open_samples(struct query_table *table, const struct query_request *request,
                         struct error *error)
{
    const struct summary *summary = results_summary(table->results);
    struct samples *samples = table->state = must_alloc(1, sizeof *samples);
    struct collector collector = {samples, request->keying,
                                  keys_matching(&summary->regions, request->region)};
    add_key(samples, -1, KIND_PROGRAM, summary->regions.items[0].name, "");
    if (summary->has_samples)
        results_visit_parts(table->results, collect_part, &collector);
    free(collector.wanted);
    for (size_t column = 0; column < samples->column_count; column++)
        finish_column(samples, column, &table->notes);
    table->keys = &samples->keys;
    table->job_sums = samples->sums;
    table->wanted = keys_matching(table->keys, NULL);
    table->columns = samples->columns;
    table->column_count = samples->column_count;
    table->asked_events = "";
    table->absence = "was not sampled in this run; add --sample for it";
    return samples->column_count ||
           fail(error,
                "nothing was sampled in this run; run it with -a hotspots or --sample EVENT");
}

static void close_samples(struct query_table *table)
{
    struct samples *samples = table->state;
    for (size_t key = 0; key < samples->sum_count; key++)
        free(samples->sums[key].columns);
    for (size_t column = 0; column < samples->column_count; column++) {
        free(samples->columns[column].event.name);
        free(samples->columns[column].event.unit);
        free(samples->columns[column].event.cause);
        free(samples->totals[column].when_unseen);
    }
    regions_clear(&samples->keys);
    free(samples->sums);
    free(samples->columns);
    free(samples->totals);
    free(samples);
}

/* A key comes into being with its first sample, and the program's row is there to say why it has
 * none. */
static bool is_empty(const void *sums)
{
    (void)sums;
    return false;
}

static double samples_of(const void *sums, size_t column)
{
    return sum_of(sums, column).samples;
}

static bool has_model(const struct query_table *table, const struct query_row *row, size_t model)
{
    for (size_t column = 0; column < table->column_count; column++)
        if (table->columns[column].model == model &&
            (row->key == 0 || samples_of(row->sums, column) > 0))
            return true;
    return false;
}

/* The number n of samples is taken to be Poisson, so that error = events / sqrt(n). */
static struct value count_of(const struct query_table *table, const struct query_row *row,
                             size_t column)
{
    const struct event_total *total = &((const struct samples *)table->state)->totals[column];
    const struct event *event = &table->columns[column].event;
    const struct event_sum sum = sum_of(row->sums, column);
    if (event->cause[0])
        return value_unavailable(NOTE_CAUSE, event->cause);
    if (sum.samples == 0)
        return value_unavailable(NOTE_CAUSE, total->when_unseen);
    return (struct value){.number = sum.events,
                          .error = sum.events / sqrt(sum.samples),
                          .coverage = total->coverage,
                          .quality = QUALITY_ESTIMATED};
}

const struct table_type table_of_samples = {
    .sums_size = sizeof(struct sample_sums),
    .open = open_samples,
    .close = close_samples,
    .is_empty = is_empty,
    .has_model = has_model,
    .count = count_of,
    .samples = samples_of,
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
