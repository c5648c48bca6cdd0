#include "tools/query/findings.h"

#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PER_METRIC = 3 };

static char *evidence_for(const struct query *query, const struct finding *finding)
{
    const struct summary *summary = results_summary(query_results(query));
    const struct query_row *row = &query_rows(query)[finding->key];
    const struct metric *metric = finding->metric;
    struct text text = {0};
    text_addf(&text, "%s%s", finding->value.quality == QUALITY_EXACT ? "" : "About ",
              figure_of(finding->value.number, metric->unit).text);
    if (finding->value.error > 0)
        text_addf(&text, " (standard error %s)",
                  figure_of(finding->value.error, metric->unit).text);
    text_addf(&text, metric->naming.description ? ": %s" : ".", metric->naming.description);
    double excess;
    const size_t slow = summary_slow_node(summary, &excess);
    if (finding->key == 0 && excess > 0.1 * query_measure(query, row, MEASURE_ACTIVE_TIME))
        text_addf(&text, " The slowest node is %s.", summary->nodes.items[slow]);
    else if (query_measure(query, row, MEASURE_MAX_OUTSIDE_MPI_TIME) >
             1.1 * query_measure(query, row, MEASURE_OUTSIDE_MPI_TIME) /
                 query_measure(query, row, MEASURE_RANKS))
        text_addf(&text, " The busiest is rank %d.", query_marks(query, row).busiest_rank);
    return text_take(&text);
}

static int by_stake(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    const int order = ORDER_BY(isnan(b->stake) ? -1 : b->stake, isnan(a->stake) ? -1 : a->stake);
    return order                    ? order
           : a->metric != b->metric ? ORDER_BY(a->metric, b->metric)
                                    : ORDER_BY(a->key, b->key);
}

/* An issue is blamed on the innermost keys that explain at least half of it. */
static void collect_metric(struct query *query, const struct metric *metric,
                           struct findings *findings)
{
    const struct regions *keys = query_keys(query);
    double *below = must_alloc(keys->count, sizeof *below);
    const size_t first = findings->count;
    for (size_t key = keys->count; key-- > 0;) {
        const struct query_row *row = &query_rows(query)[key];
        if (!row->is_empty && query_is_flagged(query, row, metric)) {
            const double stake = query_stake(query, row, metric);
            if (stake != 0 && (metric->exclusive || !(below[key] >= stake / 2)))
                *APPEND(findings->items, findings->count) =
                    (struct finding){metric, key, query_metric(query, row, metric), stake, NULL};
            below[key] = fmax(below[key], stake);
        }
        if (key)
            below[keys->items[key].parent] += below[key];
    }
    free(below);
    if (findings->count > first + MOST_PER_METRIC) {
        qsort(findings->items + first, findings->count - first, sizeof *findings->items, by_stake);
        findings->count = first + MOST_PER_METRIC;
    }
}

void findings_collect(struct query *query, struct findings *findings)
{
    *findings = (struct findings){0};
    const struct definitions *definitions = query_definitions(query);
    const struct view *outline = query_outline(query);
    struct error ignored;
    const struct analysis *checks =
        analysis_find(definitions, "findings", query_arch(query), &ignored);
    for (size_t i = 0; checks && i < checks->tree_count; i++) {
        const struct metric *metric =
            checks->tree[i].query ? &definitions->metrics[checks->tree[i].query->index] : NULL;
        if (metric && !view_has(outline, metric))
            collect_metric(query, metric, findings);
    }
    for (size_t i = 0; i < outline->count; i++)
        if (outline->lines[i].metric)
            collect_metric(query, outline->lines[i].metric, findings);
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, by_stake);
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].evidence = evidence_for(query, &findings->items[i]);
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].evidence);
    free(findings->items);
}
