#include "tools/views/sampled.h"

#include "tools/query/findings.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct collector {
    struct summary *summary;
    struct regions *regions;
    const bool *wanted; /* by those regions */
    enum region_kind kind;
    site_namer namer;
    void *context;
    struct event_total {
        double exact, lost, throttles, estimate;
    } * totals; /* by column */
    size_t total_count;
};

static void add_to_row(struct summary *summary, size_t region, size_t column,
                       const struct sample *sample)
{
    struct tally *tally = &summary->tallies[region];
    tally_widen(tally, summary->column_count);
    tally->measures[MEASURE_THREADS] = 1;
    tally->sums[summary->models[summary->columns[column].model].presence].weight = 1;
    tally->sums[column].count += (double)sample->events;
    tally->sums[column].samples += (double)sample->samples;
}

static size_t row_of_site(struct collector *collector, const struct site *site)
{
    char *source = NULL, *name = collector->namer(collector->context, site, &source);
    const size_t row =
        name ? summary_region(collector->summary, 0, collector->kind, name, source ? source : "")
             : 0;
    free(name);
    free(source);
    return row;
}

static void collect_part(struct collector *collector, const struct opened_part *opened)
{
    const struct part *part = opened->part;
    struct summary *summary = collector->summary;
    const size_t model = summary_model(summary, part->facts[FACT_ARCH], part->facts[FACT_PROCESSOR],
                                       part->facts[FACT_CONSTANTS]);
    size_t *columns = must_alloc(part->sampled_count, sizeof *columns),
           *rows = must_alloc(part->site_count, sizeof *rows);
    size_t *regions = regions_map(collector->regions, &part->regions, false);
    for (size_t i = 0; i < part->sampled_count; i++) {
        struct event event = part->sampled[i];
        event.scope = SCOPE_SAMPLED;
        columns[i] = summary_column(summary, model, &event);
        add_to_row(summary, 0, columns[i], &(struct sample){0});
    }
    while (collector->total_count < summary->column_count)
        APPEND(collector->totals, collector->total_count)->exact = 0;
    memset(rows, 0xff, part->site_count * sizeof *rows);
    for (const struct sample *sample = part->samples; sample < part->samples + part->sample_count;
         sample++) {
        if (!opened->included[sample->process])
            continue;
        collector->totals[columns[sample->event]].estimate += (double)sample->events;
        if (regions[sample->region] == NO_INDEX || !collector->wanted[regions[sample->region]])
            continue;
        if (rows[sample->site] == NO_INDEX)
            rows[sample->site] = row_of_site(collector, &part->sites[sample->site]);
        add_to_row(summary, 0, columns[sample->event], sample);
        if (rows[sample->site])
            add_to_row(summary, rows[sample->site], columns[sample->event], sample);
    }
    for (const struct sample_total *total = part->sample_totals;
         total < part->sample_totals + part->sample_total_count; total++) {
        struct event_total *sum = &collector->totals[columns[total->event]];
        if (opened->included[total->process])
            *sum = (struct event_total){sum->exact + (double)total->exact_count,
                                        sum->lost + (double)total->lost,
                                        sum->throttles + (double)total->throttles, sum->estimate};
    }
    free(regions);
    free(rows);
    free(columns);
}

static void check_totals(struct collector *collector)
{
    struct summary *summary = collector->summary;
    for (size_t i = 0; i < collector->total_count; i++) {
        struct event *event = &summary->columns[i].event;
        const struct event_total *total = &collector->totals[i];
        const struct count_sum sum = tally_sum(&summary->tallies[0], i);
        if (event->scope != SCOPE_SAMPLED || event->cause[0])
            continue;
        if (!event->period && sum.samples > 0)
            event->period = (uint64_t)(sum.count / sum.samples);
        const double gap = total->exact > 0 ? 1 - total->estimate / total->exact : 0;
        /* The whole run's row holds the coverage of all. A smaller gap is only the last
         * part-periods. */
        summary->tallies[0].sums[i].covered = gap > 0.05 ? 1 - gap : 1;
        struct text note = {0};
        text_addf(&note, "%s: the samples stand for %s, and the exact count is %s; the gap is %s",
                  event->name, figure_of(total->estimate, event->unit).text,
                  figure_of(total->exact, event->unit).text, figure_of(gap, "fraction").text);
        if (gap > 0.05 && strcmp(event->unit, "ns") == 0)
            text_add(&note, " (time in the kernel is counted but not sampled)");
        if (total->lost > 0)
            text_addf(&note, "; %.0f samples were lost, so raise sa=", total->lost);
        if (total->throttles > 0)
            text_addf(&note,
                      "; the kernel throttled sampling %.0f times, so raise sa=", total->throttles);
        *APPEND(summary->notes, summary->note_count) =
            (struct note){text_take(&note), 0, (uint32_t)summary->member_count};
    }
}

static struct summary *empty_copy(const struct summary *regions)
{
    struct summary *summary = summary_create();
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(summary->facts, fact, regions->facts[fact]);
    fact_set(summary->facts, FACT_EVENTS, "");
    for (size_t i = 0; i < regions->nodes.count; i++)
        summary_node(summary, regions->nodes.items[i]);
    for (size_t i = 0; i < regions->member_count; i++)
        *APPEND(summary->members, summary->member_count) = regions->members[i];
    summary->expected_ranks = regions->expected_ranks;
    summary_region(summary, -1, KIND_PROGRAM, regions->regions.items[0].name, "");
    return summary;
}

struct study *sampled_study_by(const struct study *regions, enum region_kind kind, site_namer namer,
                               void *context, struct error *error)
{
    bool *wanted = regions_matching(&regions->summary->regions, regions->options->region);
    struct collector collector = {empty_copy(regions->summary),
                                  &regions->summary->regions,
                                  wanted,
                                  kind,
                                  namer,
                                  context,
                                  NULL,
                                  0};
    for (size_t share = 0; regions->summary->has_samples &&
                           share < regions->inputs->launches[regions->launch].part_count;
         share++) {
        struct opened_part opened;
        if (inputs_open_part(regions->inputs, regions->launch, share, &opened) &&
            opened.part->sampled_count)
            collect_part(&collector, &opened);
        opened_part_close(&opened);
    }
    check_totals(&collector);
    free(collector.totals);
    free(wanted);
    char *unwatched = describe_unwatched(regions);
    if (unwatched)
        *APPEND(collector.summary->notes, collector.summary->note_count) =
            (struct note){unwatched, 0, (uint32_t)regions->summary->member_count};
    for (size_t i = 0; i < regions->summary->note_count; i++) {
        const struct note *note = &regions->summary->notes[i];
        *APPEND(collector.summary->notes, collector.summary->note_count) =
            (struct note){must_strdup(note->text), note->first_rank, note->ranks};
    }
    if (collector.summary->model_count)
        return study_of(collector.summary, regions->inputs, regions->launch, regions->options,
                        error);
    summary_destroy(collector.summary);
    fail(error, "nothing was sampled in this run; run it with -a hotspots or --sample EVENT");
    return NULL;
}

static char *name_by_level(void *context, const struct site *site, char **source)
{
    const enum level level = *(const enum level *)context;
    if (level == BY_MODULE)
        return must_strdup(path_basename(site->module));
    if (level == BY_FUNCTION || !site->line)
        return must_strdup(site->function);
    *source = must_format("%s:%u", path_basename(site->file), site->line);
    return must_format("%s@%s", site->inlined[0] ? site->inlined : site->function, *source);
}

struct study *sampled_study(const struct study *regions, enum level level, struct error *error)
{
    return sampled_study_by(regions,
                            level == BY_MODULE     ? KIND_MODULE
                            : level == BY_FUNCTION ? KIND_FUNCTION
                                                   : KIND_LINE,
                            name_by_level, &level, error);
}

const struct quantity *first_sampled(const struct study *study)
{
    for (size_t i = 0; i < study->quantity_count; i++)
        if (study->quantities[i].event && study->quantities[i].event->columns.count &&
            !study->summary->columns[study->quantities[i].event->columns.items[0]].event.cause[0])
            return &study->quantities[i];
    return NULL;
}

size_t *sampled_order(struct study *study, size_t *count)
{
    const struct quantity *key =
        study->options->sort ? study_find_quantity(study, study->options->sort) : NULL;
    *count = study->summary->regions.count - 1;
    size_t *rows = must_alloc(*count, sizeof *rows);
    for (size_t i = 0; i < *count; i++)
        rows[i] = i + 1;
    sort_regions(study, study->summary->tallies, key ? key : first_sampled(study), rows, *count);
    return rows;
}

static void print_event_table(const struct page *page, struct study *study,
                              const struct quantity *event, const size_t *rows, size_t count)
{
    const struct summary *summary = study->summary;
    const int name_width = (int)page->width - 44;
    study_set_row(study, study->whole);
    const struct value all = study_value(study, event);
    print_heading(page, event->name);
    if (all.quality == QUALITY_UNAVAILABLE) {
        print_wrapped(page, 2, 2, "%s", all.note);
        return;
    }
    fprintf(page->stream, "%-*s %9s %6s %8s %9s %7s\n", name_width,
            kind_names[count ? summary->regions.items[rows[0]].kind : KIND_PROGRAM], "events",
            "share", "samples", "after", "error");
    for (size_t i = 0; i < count; i++) {
        study_set_row(study, study_job_row(study, rows[i]));
        const struct value value = study_value(study, event);
        double samples = 0;
        for (size_t k = 0; k < event->event->columns.count; k++)
            samples += tally_sum(study->row.tally, event->event->columns.items[k]).samples;
        char *label = region_label(summary, rows[i]);
        print_fitted(page, label, (size_t)name_width);
        free(label);
        if (value.quality == QUALITY_UNAVAILABLE)
            fprintf(page->stream, " %.43s\n", value.note);
        else
            fprintf(page->stream, " %9s %6s %8s %9s %7s\n",
                    figure_of(value.number, event->unit).text,
                    figure_of(value.number / all.number, "fraction").text,
                    figure_of(samples, "samples").text,
                    figure_of(rint(value.number / samples), event->unit).text,
                    figure_of(value.error / value.number, "fraction").text);
    }
}

void print_samples(const struct page *page, struct study *study, size_t top, bool in_full)
{
    size_t count;
    size_t *rows = sampled_order(study, &count);
    const size_t shown = top && top < count ? top : count;
    const struct quantity *first = first_sampled(study);
    for (const struct quantity *quantity = study->quantities;
         quantity < study->quantities + study->quantity_count; quantity++)
        if (quantity->event && quantity->event->columns.count &&
            (in_full || quantity == first || !first))
            print_event_table(page, study, quantity, rows, shown);
    if (shown < count && in_full)
        fprintf(page->stream, "and %zu more; see --top\n", count - shown);
    struct grid table = {0};
    for (size_t i = 0; i < shown; i++)
        grid_add_row(&table, study_job_row(study, rows[i]), region_label(study->summary, rows[i]),
                     0);
    print_metric_grid(page, study, &table, TAG_GRID, false, in_full ? SIZE_MAX : 1);
    grid_clear(&table);
    for (size_t i = 0; in_full && i < study->summary->note_count; i++) {
        fputs(i ? "" : "\n", page->stream);
        print_wrapped(page, 0, 2, "%s", study->summary->notes[i].text);
    }
    free(rows);
}
