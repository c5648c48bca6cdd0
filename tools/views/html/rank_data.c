#include "tools/views/html/rank_data.h"

#include "tools/query/bins.h"
#include "tools/query/shares.h"
#include "tools/query/split.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREAD_BINS = 32, MOST_BINNED_ROWS = 40000, MOST_RANGES = 64 };
enum layer_kind { BY_GROUP, BY_NODE, BY_THREAD, LAYERS };

struct layer {
    struct binning binning;
    struct index_set regions; /* borrowed */
    struct bins *bins;        /* NULL if the layer would only repeat that by group */
    size_t *nodes;            /* by group: how many whole nodes it has; or NULL */
};

struct scan {
    struct sheet *sheet;
    struct rank_groups nodes;
    struct layer layers[LAYERS];
    struct index_set *open_ranks; /* by region */
};

static int by_number(const void *left, const void *right)
{
    return ORDER_BY(*(const size_t *)left, *(const size_t *)right);
}

/* As {count, ranges}, with the first of the ranges. It empties the set. */
static json_t *ranks_to_json(struct index_set *ranks)
{
    json_t *ranges = json_array();
    if (ranks->count)
        qsort(ranks->items, ranks->count, sizeof *ranks->items, by_number);
    for (size_t first = 0, last = 0; first < ranks->count && json_array_size(ranges) < MOST_RANGES;
         first = ++last) {
        while (last + 1 < ranks->count && ranks->items[last + 1] == ranks->items[last] + 1)
            last++;
        json_array_append_new(ranges, json_pack("[I I]", (json_int_t)ranks->items[first],
                                                (json_int_t)ranks->items[last]));
    }
    json_t *json = json_pack("{sI so}", "count", (json_int_t)ranks->count, "ranges", ranges);
    free(ranks->items);
    *ranks = (struct index_set){0};
    return json;
}

/* Each has its ranks, its first and last node by name, and the group of nodes that it lies in. */
static json_t *groups_to_json(const struct rank_groups *groups, const struct rank_groups *nodes)
{
    const struct summary *summary = groups->summary;
    struct members {
        struct index_set ranks, nodes;
        size_t within;
    } *all = must_alloc(groups->count, sizeof *all);
    for (size_t i = 0; i < summary->member_count; i++) {
        struct members *own = &all[groups->of_member[i]];
        *APPEND(own->ranks.items, own->ranks.count) = (size_t)summary->members[i].record.rank;
        index_set_add(&own->nodes, summary->members[i].node);
        own->within = nodes->of_member[i];
    }
    json_t *array = json_array();
    for (struct members *own = all; own < all + groups->count; own++) {
        json_t *names = json_array();
        for (size_t i = 0; i < own->nodes.count; i++)
            if (i == 0 || i + 1 == own->nodes.count)
                json_array_append_new(names,
                                      name_to_json(summary->nodes.items[own->nodes.items[i]]));
        json_array_append_new(array, json_pack("{so so sI}", "ranks", ranks_to_json(&own->ranks),
                                               "names", names, "node", (json_int_t)own->within));
        free(own->nodes.items);
    }
    free(all);
    return array;
}

static size_t *nodes_in_groups(const struct rank_groups *groups)
{
    const struct summary *summary = groups->summary;
    size_t *counts = must_alloc(groups->count, sizeof *counts);
    bool *is_met = must_alloc(summary->nodes.count, sizeof *is_met);
    for (size_t i = 0; i < summary->member_count; i++) {
        counts[groups->of_member[i]] += !is_met[summary->members[i].node];
        is_met[summary->members[i].node] = true;
    }
    free(is_met);
    return counts;
}

static struct binning binning_of_threads(const struct sheet *sheet)
{
    const struct summary *summary = sheet->groups.summary;
    double threads = fmax(1, ceil(results_total(query_results(sheet->query), MEASURE_THREADS) /
                                  (double)summary->member_count));
    for (size_t i = 0; i < summary->member_count; i++)
        threads = fmax(threads, summary->members[i].record.threads);
    const double per_bin = ceil(threads / MOST_THREAD_BINS);
    return (struct binning){&sheet->groups, (size_t)per_bin, (size_t)ceil(threads / per_bin)};
}

static void open_layer(struct scan *scan, enum layer_kind kind, struct binning binning,
                       bool is_needed)
{
    struct layer *layer = &scan->layers[kind];
    const struct index_set *regions = &scan->sheet->regions;
    const size_t most = MOST_BINNED_ROWS / (binning.groups->count * binning.thread_bins);
    *layer = (struct layer){
        binning, {regions->items, regions->count < most ? regions->count : most}, NULL, NULL};
    if (!is_needed)
        return;
    layer->bins = bins_create(scan->sheet->query, &binning, &layer->regions);
    if (kind != BY_THREAD && binning.groups->count == scan->nodes.count)
        layer->nodes = nodes_in_groups(binning.groups);
}

static void add_rank(void *context, const struct rank_rows *rank)
{
    struct scan *scan = context;
    const struct query *query = scan->sheet->query;
    for (size_t i = 0; i < LAYERS; i++)
        if (scan->layers[i].bins)
            bins_add_rank(scan->layers[i].bins, rank);
    for (size_t key = 0; key < query_keys(query)->count; key++)
        if (!rank->rows[key].is_empty && query_marks(query, &rank->rows[key]).open_threads)
            *APPEND(scan->open_ranks[key].items, scan->open_ranks[key].count) = (size_t)rank->rank;
}

static struct query_row row_of(const struct layer *layer, size_t key, size_t bin)
{
    return bins_row(layer->bins, key, bin, layer->nodes ? layer->nodes[bin] : 0);
}

static char *plane_of(const struct sheet *sheet, const struct layer *layer, size_t key,
                      const struct quantity *quantity)
{
    struct text text = {0};
    size_t first_length = 0;
    bool is_flat = true;
    for (size_t bin = 0; bin < layer->binning.groups->count * layer->binning.thread_bins; bin++) {
        const struct query_row program = row_of(layer, 0, bin), row = row_of(layer, key, bin);
        text_add(&text, bin ? "," : "");
        const size_t start = text.length;
        if (!row.is_empty)
            text_add_cell(&text, sheet->query, &row, quantity,
                          sheet_value(sheet, &row, quantity, shares_whole(sheet->query, &program)));
        first_length = bin ? first_length : text.length;
        is_flat = is_flat && text.length - start == first_length &&
                  (!first_length || memcmp(text.data, text.data + start, first_length) == 0);
    }
    char *plane = text_take(&text);
    if (is_flat)
        plane[first_length] = '\0';
    return plane;
}

/* By quantity, and then by position among the regions. What is used is taken off `*room`. */
static json_t *planes_to_json(const struct sheet *sheet, const struct layer *layer, size_t *room)
{
    json_t *planes = layer->bins ? json_array() : json_null();
    for (size_t q = 0; layer->bins && q < sheet->quantities.count && *room; q++) {
        const struct quantity *quantity = &sheet->quantities.items[q];
        json_t *of_quantity = json_array();
        /* A share is of a whole rank's time. */
        const bool applies =
            !layer->binning.threads_per_bin || !(quantity_is(quantity, MEASURE_OWN_TIME) ||
                                                 quantity_is(quantity, MEASURE_OWN_WAIT_TIME));
        for (size_t i = 0; applies && i < layer->regions.count && *room; i++) {
            char *plane = plane_of(sheet, layer, layer->regions.items[i], quantity);
            const size_t size = strlen(plane) + strlen("\"\",");
            *room -= size < *room ? size : *room;
            json_array_append_new(of_quantity, json_string(plane));
            free(plane);
        }
        json_array_append_new(planes, of_quantity);
    }
    return planes;
}

static json_t *split_to_json(struct query *query, const struct query_row *row)
{
    const struct split split = split_of(query, row);
    json_t *parts = json_array();
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        json_array_append_new(parts, json_figure(split.parts[i]));
    json_array_append_new(parts, json_figure(split.unknown));
    return parts;
}

static json_t *splits_to_json(const struct scan *scan)
{
    struct query *query = scan->sheet->query;
    json_t *parts = json_array(), *groups = json_array();
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        json_array_append_new(parts, json_pack("{ss ss}", "name", split_parts[i].measure, "label",
                                               split_parts[i].label));
    for (size_t group = 0; group < scan->sheet->groups.count; group++) {
        const struct query_row row = row_of(&scan->layers[BY_GROUP], 0, group);
        json_array_append_new(groups, split_to_json(query, &row));
    }
    return json_pack("{so so so}", "parts", parts, "job", split_to_json(query, query_rows(query)),
                     "groups", groups);
}

static json_t *open_regions_to_json(const struct scan *scan)
{
    const struct query *query = scan->sheet->query;
    json_t *array = json_array();
    for (size_t key = 0; key < query_keys(query)->count; key++)
        if (scan->open_ranks[key].count)
            json_array_append_new(
                array,
                json_pack("{sI so sI so}", "id", (json_int_t)scan->sheet->shown_as[key], "label",
                          name_to_json(query_label(query, key)), "threads",
                          (json_int_t)query_marks(query, &query_rows(query)[key]).open_threads,
                          "ranks", ranks_to_json(&scan->open_ranks[key])));
    return array;
}

void add_rank_data(struct sheet *sheet, json_t *data, size_t room)
{
    static const char *const layer_names[LAYERS] = {"byGroup", "byNode", "byThread"};
    const struct rank_groups *groups = &sheet->groups;
    struct scan scan = {.sheet = sheet,
                        .nodes = rank_groups_of_nodes(groups->summary, MOST_GROUPS),
                        .open_ranks =
                            must_alloc(query_keys(sheet->query)->count, sizeof *scan.open_ranks)};
    const struct binning threads = binning_of_threads(sheet);
    open_layer(&scan, BY_GROUP, (struct binning){groups, 0, 1}, true);
    open_layer(&scan, BY_NODE, (struct binning){&scan.nodes, 0, 1},
               scan.nodes.count < groups->count);
    open_layer(&scan, BY_THREAD, threads, threads.thread_bins > 1);
    query_scan(sheet->query, add_rank, &scan);
    json_object_update_new(
        data, json_pack("{so so sI sI so so}", "groups", groups_to_json(groups, &scan.nodes),
                        "nodes", groups_to_json(&scan.nodes, &scan.nodes), "threadBins",
                        (json_int_t)threads.thread_bins, "threadsPerBin",
                        (json_int_t)threads.threads_per_bin, "split", splits_to_json(&scan), "open",
                        open_regions_to_json(&scan)));
    for (size_t i = 0; i < LAYERS; i++) {
        /* Each layer but the last leaves a third for those after it. */
        const size_t kept = i + 1 < LAYERS ? room / 3 : 0;
        room -= kept;
        json_object_set_new(data, layer_names[i], planes_to_json(sheet, &scan.layers[i], &room));
        room += kept;
        bins_destroy(scan.layers[i].bins);
        free(scan.layers[i].nodes);
    }
    free(scan.open_ranks);
    rank_groups_clear(&scan.nodes);
}
