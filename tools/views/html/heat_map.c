#include "tools/views/html/html.h"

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

struct heat_map {
    struct study *study;
    size_t *slots; /* by region: its position among those mapped, or NO_INDEX */
    const size_t *quantities;
    size_t quantity_count, ranks_per_bin, threads_per_bin, rank_bins, thread_bins;
    struct tally *cells; /* by region, rank bin and thread bin */
};

static size_t at_most(size_t value, size_t most)
{
    return value < most ? value : most;
}

static size_t divided_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static void add_rank(void *context, const struct rank_tallies *rank)
{
    const struct heat_map *map = context;
    const size_t column =
        at_most((size_t)rank->process->record.rank / map->ranks_per_bin, map->rank_bins - 1);
    for (const struct thread_tally *row = rank->threads;
         row < rank->threads + rank->thread_row_count; row++) {
        const size_t slot = map->slots[row->region],
                     line = at_most(row->thread / map->threads_per_bin, map->thread_bins - 1);
        if (slot != NO_INDEX)
            tally_add(&map->cells[(slot * map->rank_bins + column) * map->thread_bins + line],
                      &row->tally, NULL);
    }
}

static void choose_bins(struct heat_map *map, size_t planes)
{
    const struct summary *summary = map->study->summary;
    const size_t ranks = (size_t)summary->members[summary->member_count - 1].record.rank + 1;
    size_t threads = (size_t)fmax(
        1, ceil(summary->tallies[0].measures[MEASURE_THREADS] / (double)summary->member_count));
    for (size_t i = 0; i < summary->member_count; i++)
        threads = (size_t)summary->members[i].record.threads > threads
                      ? (size_t)summary->members[i].record.threads
                      : threads;
    map->threads_per_bin = divided_up(threads, MOST_THREAD_BINS);
    map->thread_bins = divided_up(threads, map->threads_per_bin);
    const size_t affordable =
        at_most(MOST_VALUES / (planes * map->thread_bins + 1), MOST_RANK_BINS);
    for (map->ranks_per_bin = 1;
         divided_up(ranks, map->ranks_per_bin) > affordable && map->ranks_per_bin < ranks;)
        map->ranks_per_bin *= 2;
    map->rank_bins = divided_up(ranks, map->ranks_per_bin);
}

/* Text, for its few digits: a cell is a number, or nothing where it has no value. */
static json_t *plane_to_json(const struct heat_map *map, size_t region,
                             const struct quantity *quantity)
{
    const size_t count = map->rank_bins * map->thread_bins;
    struct text text = {0};
    for (size_t i = 0; i < count; i++) {
        const struct tally *cell = &map->cells[map->slots[region] * count + i];
        study_set_row(map->study, (struct row_ref){cell, region, 0});
        const double number = tally_is_empty(cell) ? NAN : study_value(map->study, quantity).number;
        text_add(&text, i ? "," : "");
        if (!isnan(number))
            text_addf(&text, "%.3g", number);
    }
    json_t *plane = json_text(text.data);
    free(text.data);
    return plane;
}

json_t *heat_map_to_json(struct study *study, const struct index_set *regions,
                         const struct index_set *quantities)
{
    const size_t region_count = at_most(regions->count, MOST_REGIONS);
    struct heat_map map = {.study = study,
                           .slots = must_alloc(study->summary->regions.count, sizeof(size_t)),
                           .quantities = quantities->items,
                           .quantity_count = at_most(quantities->count, MOST_QUANTITIES)};
    for (size_t region = 0; region < study->summary->regions.count; region++)
        map.slots[region] = NO_INDEX;
    for (size_t i = 0; i < region_count; i++)
        map.slots[regions->items[i]] = i;
    choose_bins(&map, region_count * map.quantity_count);
    const size_t cells = region_count * map.rank_bins * map.thread_bins;
    map.cells = tallies_create(cells, 0);
    study_walk(study, add_rank, &map);
    json_t *planes = json_object();
    for (size_t i = 0; i < region_count; i++) {
        json_t *of_region = json_array();
        for (size_t q = 0; q < map.quantity_count; q++)
            json_array_append_new(of_region, plane_to_json(&map, regions->items[i],
                                                           &study->quantities[map.quantities[q]]));
        char key[24];
        snprintf(key, sizeof key, "%zu", regions->items[i]);
        json_object_set_new(planes, key, of_region);
    }
    tallies_destroy(map.cells, cells);
    free(map.slots);
    return json_pack("{sI sI sI sI so}", "rankBins", (json_int_t)map.rank_bins, "threadBins",
                     (json_int_t)map.thread_bins, "ranksPerBin", (json_int_t)map.ranks_per_bin,
                     "threadsPerBin", (json_int_t)map.threads_per_bin, "planes", planes);
}
