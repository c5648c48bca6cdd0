#include "tools/query/findings.h"

#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PER_METRIC = 3 };

static char *evidence_for(const struct study *study, const struct finding *finding)
{
    const struct summary *summary = study->summary;
    const struct tally *tally = &summary->tallies[finding->region];
    const double *measured = tally->measures;
    const struct metric *metric = finding->metric;
    struct text text = {0};
    text_addf(&text, "%s%s", finding->value.quality == QUALITY_EXACT ? "" : "About ",
              figure_of(finding->value.number, metric->unit).text);
    text_addf(&text, metric->naming.description ? ": %s" : ".", metric->naming.description);
    double excess;
    const size_t slow = summary_slow_node(summary, &excess);
    if (finding->region == 0 && excess > 0.1 * measured[MEASURE_ACTIVE_TIME])
        text_addf(&text, " The slowest node is %s.", summary->nodes.items[slow]);
    else if (measured[MEASURE_MAX_OUTSIDE_MPI_TIME] >
             1.1 * measured[MEASURE_OUTSIDE_MPI_TIME] / measured[MEASURE_RANKS])
        text_addf(&text, " The busiest is rank %d.", tally->marks.busiest_rank);
    return text_take(&text);
}

static int by_stake(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    const int order = ORDER_BY(isnan(b->stake) ? -1 : b->stake, isnan(a->stake) ? -1 : a->stake);
    return order                    ? order
           : a->metric != b->metric ? ORDER_BY(a->metric, b->metric)
                                    : ORDER_BY(a->region, b->region);
}

/* An issue is blamed on the innermost regions that explain at least half of it. */
static void collect_metric(struct study *study, const struct metric *metric,
                           struct findings *findings)
{
    const struct regions *regions = &study->summary->regions;
    double *below = must_alloc(regions->count, sizeof *below);
    const size_t first = findings->count;
    for (size_t region = regions->count; region-- > 0;) {
        study_set_row(study, study_job_row(study, region));
        if (!tally_is_empty(study->row.tally) && study_is_flagged(study, metric)) {
            const double stake = evaluator_stake(study->evaluator, metric);
            if (stake != 0 && (metric->exclusive || !(below[region] >= stake / 2)))
                *APPEND(findings->items, findings->count) =
                    (struct finding){metric, region, study_metric(study, metric), stake, NULL};
            below[region] = fmax(below[region], stake);
        }
        if (region)
            below[regions->items[region].parent] += below[region];
    }
    free(below);
    if (findings->count > first + MOST_PER_METRIC) {
        qsort(findings->items + first, findings->count - first, sizeof *findings->items, by_stake);
        findings->count = first + MOST_PER_METRIC;
    }
}

void findings_collect(struct study *study, struct findings *findings)
{
    *findings = (struct findings){0};
    struct error ignored;
    const struct analysis *checks =
        analysis_find(study->definitions, "findings", study->models[0].arch, &ignored);
    for (size_t i = 0; checks && i < checks->tree_count; i++) {
        const struct metric *metric =
            checks->tree[i].query ? &study->definitions->metrics[checks->tree[i].query->index]
                                  : NULL;
        if (metric && !view_has(&study->view, metric))
            collect_metric(study, metric, findings);
    }
    for (size_t i = 0; i < study->view.count; i++)
        if (study->view.lines[i].metric)
            collect_metric(study, study->view.lines[i].metric, findings);
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, by_stake);
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].evidence = evidence_for(study, &findings->items[i]);
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].evidence);
    free(findings->items);
}
