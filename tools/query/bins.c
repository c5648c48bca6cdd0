#include "tools/query/bins.h"

#include <stdlib.h>

struct bins {
    struct query_table *table;
    struct binning binning;
    size_t *first; /* by key: where its sums start, or NO_INDEX */
    void *sums;
    size_t count;
};

static void add_row(struct bins *bins, const struct query_row *row, size_t bin)
{
    const size_t first = bins->first[row->key];
    if (first != NO_INDEX && !row->is_empty)
        bins->table->type->add(sums_at(bins->table, bins->sums, first + bin), row->sums);
}

void bins_add_rank(struct bins *bins, const struct rank_rows *rank)
{
    const struct binning *binning = &bins->binning;
    const size_t group = rank_group_of(binning->groups, rank->rank);
    if (group == NO_INDEX)
        return;
    for (size_t key = 0; !binning->threads_per_bin && key < bins->table->keys->count; key++)
        add_row(bins, &rank->rows[key], group);
    for (size_t i = 0; binning->threads_per_bin && i < rank->thread_row_count; i++) {
        const size_t bin = rank->threads[i].thread / binning->threads_per_bin,
                     last = binning->thread_bins - 1;
        add_row(bins, &rank->threads[i].row,
                group * binning->thread_bins + (bin < last ? bin : last));
    }
}

struct bins *bins_create(struct query *query, const struct binning *binning,
                         const struct index_set *keys)
{
    struct query_table *table = query_table(query);
    const size_t per_key = binning->groups->count * binning->thread_bins;
    struct bins *bins = must_alloc(1, sizeof *bins);
    *bins = (struct bins){table, *binning, must_alloc(table->keys->count, sizeof(size_t)),
                          sums_create(table, keys->count * per_key), keys->count * per_key};
    for (size_t key = 0; key < table->keys->count; key++)
        bins->first[key] = NO_INDEX;
    for (size_t i = 0; i < keys->count; i++)
        bins->first[keys->items[i]] = i * per_key;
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

struct query_row bins_row(struct bins *bins, size_t key, size_t bin, size_t nodes)
{
    return query_table_row(bins->table, sums_at(bins->table, bins->sums, bins->first[key] + bin),
                           key, nodes);
}
