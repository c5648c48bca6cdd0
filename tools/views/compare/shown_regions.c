#include "tools/views/compare/shown_regions.h"

#include "tools/query/keys.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SHARE 0.005

struct choice {
    const struct comparison *comparison;
    double *shares; /* by region: its largest of any run */
    bool *is_chosen;
    struct index_set *children;
    struct shown_region *shown;
    size_t count;
};

static int by_share(const void *left, const void *right, void *shares)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const double *share = shares;
    return share[a] != share[b] ? ORDER_BY(share[b], share[a]) : ORDER_BY(a, b);
}

static void choose(struct choice *choice, size_t region)
{
    for (int32_t at = (int32_t)region; at >= 0 && !choice->is_chosen[at];
         at = choice->comparison->tree.items[at].parent)
        choice->is_chosen[at] = true;
}

static void list_chosen(struct choice *choice, size_t region, size_t depth)
{
    struct index_set *children = &choice->children[region];
    if (!choice->is_chosen[region])
        return;
    const bool is_wanted = choice->comparison->regions[region].is_wanted;
    if (is_wanted)
        *APPEND(choice->shown, choice->count) = (struct shown_region){region, depth};
    if (children->count)
        qsort_r(children->items, children->count, sizeof(size_t), by_share, choice->shares);
    for (size_t i = 0; i < children->count; i++)
        list_chosen(choice, children->items[i], depth + is_wanted);
}

static double largest_share(const struct study *study, size_t region)
{
    const struct comparison *comparison = study->comparison;
    const enum kept_column column = study->scaling ? KEPT_TIME : KEPT_ACTIVE_TIME;
    double share = 0;
    for (size_t run = 0; run < comparison->run_count; run++)
        share = fmax(share, comparison_reading(comparison, run, region, column).number /
                                comparison_reading(comparison, run, 0, column).number);
    return share;
}

struct shown_regions choose_regions(const struct study *study, size_t top, size_t usual)
{
    const size_t most = top ? top : usual;
    const double least_share = top || !study->comparison->regions[0].is_wanted ? 0 : LEAST_SHARE;
    const struct comparison *comparison = study->comparison;
    const size_t all = comparison->tree.count;
    struct choice choice = {comparison,
                            must_alloc(all, sizeof(double)),
                            must_alloc(all, sizeof(bool)),
                            keys_children(&comparison->tree),
                            NULL,
                            0};
    size_t *ranked = must_alloc(all, sizeof *ranked), wanted = 0;
    for (size_t region = 0; region < all; region++) {
        choice.shares[region] = largest_share(study, region);
        if (comparison->regions[region].is_wanted &&
            !(study->history && region_sets_up_mpi(&comparison->tree.items[region])))
            ranked[wanted++] = region;
    }
    qsort_r(ranked, wanted, sizeof *ranked, by_share, choice.shares);
    for (size_t i = 0;
         i < wanted && i < most && (i == 0 || choice.shares[ranked[i]] >= least_share); i++)
        choose(&choice, ranked[i]);
    const size_t named = most < MOST_CONCLUSIONS ? most : MOST_CONCLUSIONS;
    for (size_t i = 0; study->scaling && i < study->scaling->stall_count && i < named; i++)
        choose(&choice, study->scaling->stalls[i].region);
    for (size_t i = 0, taken = 0; study->history && i < study->history->step_count && taken < named;
         i++) {
        choose(&choice, study->history->steps[i].region);
        taken += !study->history->steps[i].is_inherited;
    }
    list_chosen(&choice, 0, 0);
    keys_free_children(choice.children, all);
    free(choice.shares);
    free(choice.is_chosen);
    free(ranked);
    return (struct shown_regions){choice.shown, choice.count,
                                  wanted > choice.count ? wanted - choice.count : 0};
}
