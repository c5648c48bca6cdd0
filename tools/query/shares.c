#include "tools/query/shares.h"

#include <math.h>
#include <stdlib.h>

static double job_whole(const struct query *query)
{
    double whole = 0;
    for (size_t key = 0; key < query_keys(query)->count; key++)
        whole += fmax(0, query_measure(query, &query_rows(query)[key], MEASURE_OWN_TIME));
    return whole;
}

static double run_time(const struct query *query)
{
    return query_measure(query, query_rows(query), MEASURE_TIME);
}

double shares_whole(const struct query *query, const struct query_row *root)
{
    return root == query_rows(query) ? job_whole(query)
                                     : run_time(query) * query_measure(query, root, MEASURE_RANKS);
}

struct share share_of(const struct query *query, const struct query_row *row, double whole)
{
    const double own = query_measure(query, row, MEASURE_OWN_TIME);
    if (isnan(own))
        return (struct share){query_measure(query, row, MEASURE_SELF_TIME) / run_time(query), 0,
                              true};
    return (struct share){own / whole, query_measure(query, row, MEASURE_OWN_WAIT_TIME) / whole,
                          false};
}

struct ranked_share {
    double share;
    size_t key;
};

static int by_share(const void *left, const void *right)
{
    const struct ranked_share *a = left, *b = right;
    return a->share != b->share ? ORDER_BY(b->share, a->share) : ORDER_BY(a->key, b->key);
}

void shares_sort(const struct query *query, size_t *keys, size_t count)
{
    const double whole = job_whole(query);
    struct ranked_share *ranked = must_alloc(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked_share){
            fmax(0, share_of(query, &query_rows(query)[keys[i]], whole).all), keys[i]};
    qsort(ranked, count, sizeof *ranked, by_share);
    for (size_t i = 0; i < count; i++)
        keys[i] = ranked[i].key;
    free(ranked);
}

double share_outside_parallel_regions(const struct query *query)
{
    double outside = 0;
    for (size_t key = 0; key < query_keys(query)->count; key++)
        if (query_keys(query)->items[key].kind != KIND_OMP &&
            query_keys(query)->items[key].kind != KIND_MPI)
            outside += fmax(0, query_measure(query, &query_rows(query)[key], MEASURE_OWN_TIME));
    return outside / job_whole(query);
}
