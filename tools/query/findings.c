#include "tools/query/findings.h"

#include "tools/query/evidence.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>

enum { NAMED_PLACES = 3 };

static int by_stakes(double first, double second)
{
    return ORDER_BY(isnan(second) ? -1 : second, isnan(first) ? -1 : first);
}

static int by_blamed_stake(const void *left, const void *right)
{
    const struct blame *a = left, *b = right;
    return by_stakes(a->stake, b->stake) ? by_stakes(a->stake, b->stake) : ORDER_BY(a->key, b->key);
}

static int by_stake(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return by_stakes(a->stake, b->stake) ? by_stakes(a->stake, b->stake)
                                         : ORDER_BY(a->metric, b->metric);
}

static void add_up(struct finding *finding)
{
    qsort(finding->blames, finding->blame_count, sizeof *finding->blames, by_blamed_stake);
    finding->stake = finding->blames->stake;
    for (size_t i = 1; i < finding->blame_count; i++)
        finding->stake += fmax(0, finding->blames[i].stake);
}

/* A key is blamed unless those within it explain at least half. It then gets what they leave. */
static void collect_metric(struct query *query, const struct metric *metric,
                           struct findings *findings)
{
    const struct regions *keys = query_keys(query);
    struct below {
        double explained, blamed;
    } *below = must_alloc(keys->count, sizeof *below);
    struct finding finding = {.metric = metric};
    for (size_t key = keys->count; key-- > 0;) {
        const struct query_row *row = &query_rows(query)[key];
        if (!row->is_empty && query_is_flagged(query, row, metric)) {
            const double stake = query_stake(query, row, metric),
                         own = metric->exclusive ? stake : stake - below[key].blamed;
            if (!(stake <= 0) && (metric->exclusive || !(below[key].explained >= stake / 2))) {
                *APPEND(finding.blames, finding.blame_count) =
                    (struct blame){key, query_metric(query, row, metric), own};
                below[key].blamed += fmax(0, own);
            }
            below[key].explained = fmax(below[key].explained, stake);
        }
        if (key) {
            below[keys->items[key].parent].explained += below[key].explained;
            below[keys->items[key].parent].blamed += below[key].blamed;
        }
    }
    free(below);
    if (!finding.blame_count)
        return;
    add_up(&finding);
    *APPEND(findings->items, findings->count) = finding;
}

static void claim_seconds(const struct query *query, struct findings *findings)
{
    const struct regions *keys = query_keys(query);
    double *claimed = must_alloc(keys->count, sizeof *claimed);
    for (struct finding *finding = findings->items; finding < findings->items + findings->count;
         finding++) {
        for (struct blame *blame = finding->blames; blame < finding->blames + finding->blame_count;
             blame++) {
            if (isnan(blame->stake))
                continue;
            for (int32_t key = (int32_t)blame->key; key >= 0; key = keys->items[key].parent)
                blame->stake =
                    fmax(0, fmin(blame->stake,
                                 query_measure(query, &query_rows(query)[key], MEASURE_TIME) -
                                     claimed[key]));
            for (int32_t key = (int32_t)blame->key; key >= 0; key = keys->items[key].parent)
                claimed[key] += blame->stake;
        }
        add_up(finding);
    }
    free(claimed);
}

static char *describe(struct query *query, const struct finding *finding)
{
    struct text out = {0};
    char *evidence =
        evidence_for(query, finding->blames->key, finding->metric, finding->blames->stake);
    text_add(&out, evidence);
    free(evidence);
    for (size_t i = 1; i < finding->blame_count && i < NAMED_PLACES; i++) {
        text_addf(&out, "%s%s", i == 1 ? " Also in " : ", ",
                  query_label(query, finding->blames[i].key));
        if (finding->blames[i].stake > 0)
            text_addf(&out, " (%s)", figure_of(finding->blames[i].stake, "s").text);
    }
    if (finding->blame_count > NAMED_PLACES)
        text_addf(&out, " and %zu more", finding->blame_count - NAMED_PLACES);
    text_add(&out, finding->blame_count > 1 ? "." : "");
    return text_take(&out);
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
    if (!findings->count)
        return;
    qsort(findings->items, findings->count, sizeof *findings->items, by_stake);
    claim_seconds(query, findings);
    qsort(findings->items, findings->count, sizeof *findings->items, by_stake);
    for (size_t i = 0; i < findings->count; i++)
        findings->items[i].evidence = describe(query, &findings->items[i]);
}

void findings_clear(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].blames);
        free(findings->items[i].evidence);
    }
    free(findings->items);
}
