#include "tools/views/html/heat_map.h"

#include "tools/query/bins.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>

/* At six bytes or so each, the values fill half of the page's 5 MB. */
enum {
    MOST_VALUES = 400000,
    MOST_RANK_BINS = 128,
    MOST_THREAD_BINS = 32,
    MOST_REGIONS = 200,
    MOST_QUANTITIES = 24
};

static size_t at_most(size_t value, size_t most)
{
    return value < most ? value : most;
}

static size_t divided_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static void choose_bins(struct binning *binning, const struct results *results, size_t planes)
{
    const struct summary *summary = results_summary(results);
    const size_t ranks = (size_t)summary->members[summary->member_count - 1].record.rank + 1;
    size_t threads = (size_t)fmax(
        1, ceil(results_total(results, MEASURE_THREADS) / (double)summary->member_count));
    for (size_t i = 0; i < summary->member_count; i++)
        threads = (size_t)summary->members[i].record.threads > threads
                      ? (size_t)summary->members[i].record.threads
                      : threads;
    binning->threads_per_bin = divided_up(threads, MOST_THREAD_BINS);
    binning->thread_bins = divided_up(threads, binning->threads_per_bin);
    const size_t affordable =
        at_most(MOST_VALUES / (planes * binning->thread_bins + 1), MOST_RANK_BINS);
    for (binning->ranks_per_bin = 1;
         divided_up(ranks, binning->ranks_per_bin) > affordable && binning->ranks_per_bin < ranks;)
        binning->ranks_per_bin *= 2;
    binning->rank_bins = divided_up(ranks, binning->ranks_per_bin);
}

/* Text, for its few digits: a cell is a number, or nothing where it has no value. */
static json_t *plane_to_json(struct query *query, struct bins *bins, size_t bin_count,
                             size_t region, const struct quantity *quantity)
{
    struct text text = {0};
    for (size_t i = 0; i < bin_count; i++) {
        const struct query_row row = bins_row(bins, region, i);
        const double number = row.is_empty ? NAN : query_value(query, &row, quantity).number;
        text_add(&text, i ? "," : "");
        if (!isnan(number))
            text_addf(&text, "%.3g", number);
    }
    json_t *plane = json_text(text.data);
    free(text.data);
    return plane;
}

json_t *heat_map_to_json(struct query *query, const struct index_set *regions,
                         const struct quantities *quantities)
{
    const struct index_set mapped = {regions->items, at_most(regions->count, MOST_REGIONS)};
    const size_t quantity_count = at_most(quantities->count, MOST_QUANTITIES);
    struct binning binning;
    choose_bins(&binning, query_results(query), mapped.count * quantity_count);
    struct bins *bins = bins_create(query, &binning, &mapped);
    json_t *planes = json_object();
    for (size_t i = 0; i < mapped.count; i++) {
        json_t *of_region = json_array();
        for (size_t q = 0; q < quantity_count; q++)
            json_array_append_new(of_region, plane_to_json(query, bins,
                                                           binning.rank_bins * binning.thread_bins,
                                                           mapped.items[i], &quantities->items[q]));
        char key[24];
        snprintf(key, sizeof key, "%zu", mapped.items[i]);
        json_object_set_new(planes, key, of_region);
    }
    bins_destroy(bins);
    return json_pack("{sI sI sI sI so}", "rankBins", (json_int_t)binning.rank_bins, "threadBins",
                     (json_int_t)binning.thread_bins, "ranksPerBin",
                     (json_int_t)binning.ranks_per_bin, "threadsPerBin",
                     (json_int_t)binning.threads_per_bin, "planes", planes);
}
