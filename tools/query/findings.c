#include "tools/query/findings.h"

#include "tools/query/evidence.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PER_METRIC = 3 };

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
        findings->items[i].evidence =
            evidence_for(query, findings->items[i].key, findings->items[i].metric);
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->items[i].evidence);
    free(findings->items);
}
