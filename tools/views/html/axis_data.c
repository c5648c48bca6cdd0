#include "tools/views/html/axis_data.h"

#include "tools/query/interval_table.h"
#include "tools/query/split.h"
#include "tools/views/html/region_data.h"
#include "tools/views/writer.h"

#include <stdlib.h>

enum { MOST_REGIONS = 60, MOST_COUNTED = 24 };

struct axis {
    struct query *query;
    size_t per_interval; /* keys; every interval has the same regions, the program first */
    json_t *series;
};

static void add_series(const struct axis *axis, size_t first_key, const struct quantity *quantity)
{
    struct query *query = axis->query;
    struct text text = {0};
    size_t commas = 0;
    bool is_partial = false;
    for (size_t key = first_key; key < query_keys(query)->count; key += axis->per_interval) {
        const struct query_row *row = &query_rows(query)[key];
        const struct value value = query_value(query, row, quantity);
        commas += key > first_key;
        text_add(&text, key > first_key ? "," : "");
        text_add_cell(&text, query, row, quantity, value);
        is_partial |= value.quality == QUALITY_PARTIAL;
    }
    if (text.length > commas)
        json_array_append_new(
            axis->series, json_pack("{so sI ss sb}", "quantity", quantity_to_json(query, quantity),
                                    "region", (json_int_t)query_place(query, first_key).region,
                                    "packed", text.data, "partial", is_partial));
    free(text.data);
}

/* `names` gets the measures that are also kept by rank. */
static void add_program(const struct axis *axis, struct strings *names)
{
    const struct quantities *listed = query_quantities(axis->query);
    strings_split(names, "time calls", " ");
    const size_t first = names->count;
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        strings_add(names, split_parts[i].measure);
    strings_split(names, "thread_time peak_memory read_bytes written_bytes", " ");
    for (size_t i = first; i < names->count; i++) {
        struct quantity quantity;
        if (quantity_of_any_measure(results_summary(query_results(axis->query)), names->items[i],
                                    &quantity))
            add_series(axis, 1, &quantity);
    }
    for (size_t i = 0, added = 0; i < listed->count && added < MOST_COUNTED; i++)
        if (listed->items[i].was_requested && (listed->items[i].tags & TAG_GRID)) {
            add_series(axis, 1, &listed->items[i]);
            added++;
        }
}

/* By region: itself if it got series, and else NO_INDEX. The caller frees the array. */
static size_t *add_regions(const struct axis *axis, const struct sheet *sheet)
{
    const struct quantity time = quantity_of_measure(MEASURE_TIME),
                          calls = quantity_of_measure(MEASURE_CALLS);
    const size_t count = query_keys(sheet->query)->count;
    size_t *kept = must_alloc(count, sizeof *kept);
    for (size_t region = 1; region < count; region++)
        kept[region] = NO_INDEX;
    for (size_t i = 1, added = 0; i < sheet->regions.count && added < MOST_REGIONS; i++) {
        const size_t region = sheet->regions.items[i];
        for (size_t key = 2; key <= axis->per_interval; key++) {
            if (query_place(axis->query, key).region != region)
                continue;
            add_series(axis, key, &time);
            add_series(axis, key, &calls);
            kept[region] = region;
            added++;
        }
    }
    return kept;
}

json_t *axis_to_json(struct sheet *sheet)
{
    struct query_request request = *query_request(sheet->query);
    struct breakdown breakdown;
    json_t *json = NULL;
    request.table = &table_of_intervals;
    struct query *query = sheet_query(sheet, request, &breakdown, &json);
    if (!query)
        return json;
    const size_t count = query_keys(query)->count;
    struct axis axis = {query, 1, json_array()};
    while (axis.per_interval + 1 < count && query_place(query, axis.per_interval + 1).region)
        axis.per_interval++;
    json_t *edges = json_pack("[o]", json_figure(query_place(query, 1).start));
    for (size_t key = 1; key < count; key += axis.per_interval)
        json_array_append_new(edges, json_figure(query_place(query, key).end));
    struct strings names = {0};
    add_program(&axis, &names);
    size_t *kept = add_regions(&axis, sheet);
    breakdown_move(&breakdown, NULL, kept);
    json = json_pack("{so so so}", "edges", edges, "series", axis.series, "breakdown",
                     breakdown_to_json(sheet, &breakdown, NULL, &names));
    free(kept);
    strings_clear(&names);
    query_close(query);
    return json;
}
