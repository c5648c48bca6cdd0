#include "tools/query/bins.h"

#include <stdlib.h>

struct bins {
    struct query_table *table;
    struct binning binning;
    size_t *first; /* by key: where its sums start, or NO_INDEX */
    void *sums;
    size_t count;
};

static size_t bin_of(size_t number, size_t per_bin, size_t bins)
{
    return number / per_bin < bins ? number / per_bin : bins - 1;
}

static void add_rank(void *context, const struct rank_rows *rank)
{
    const struct bins *bins = context;
    const struct binning *binning = &bins->binning;
    const size_t rank_bin = bin_of((size_t)rank->rank, binning->ranks_per_bin, binning->rank_bins);
    for (size_t i = 0; i < rank->thread_row_count; i++) {
        const struct thread_row *thread = &rank->threads[i];
        const size_t first = bins->first[thread->row.key];
        const size_t bin = rank_bin * binning->thread_bins +
                           bin_of(thread->thread, binning->threads_per_bin, binning->thread_bins);
        if (first != NO_INDEX)
            bins->table->type->add(sums_at(bins->table, bins->sums, first + bin), thread->row.sums);
    }
}

struct bins *bins_create(struct query *query, const struct binning *binning,
                         const struct index_set *keys)
{
    struct query_table *table = query_table(query);
    const size_t per_key = binning->rank_bins * binning->thread_bins;
    struct bins *bins = must_alloc(1, sizeof *bins);
    *bins = (struct bins){table, *binning, must_alloc(table->keys->count, sizeof(size_t)),
                          sums_create(table, keys->count * per_key), keys->count * per_key};
    for (size_t key = 0; key < table->keys->count; key++)
        bins->first[key] = NO_INDEX;
    for (size_t i = 0; i < keys->count; i++)
        bins->first[keys->items[i]] = i * per_key;
    table->type->scan(table, NULL, add_rank, bins);
    return bins;
}

void bins_destroy(struct bins *bins)
{
    if (!bins)
        return;
    sums_destroy(bins->table, bins->sums, bins->count);
    free(bins->first);
    free(bins);
}

struct query_row bins_row(struct bins *bins, size_t key, size_t bin)
{
    return query_table_row(bins->table, sums_at(bins->table, bins->sums, bins->first[key] + bin),
                           key, 0);
}
