#include "tools/views/html/list_data.h"

#include "tools/query/call_table.h"
#include "tools/query/file_table.h"
#include "tools/query/waiting.h"
#include "tools/support/function_names.h"
#include "tools/views/html/region_data.h"
#include "tools/views/lists.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 400 };

struct list {
    const struct table_type *table;
    const char *measures; /* the first says which rows are kept */
    json_t *(*describe)(const struct query *query, size_t key);
    bool has_regions;
};

static json_t *describe_site(const struct query *query, size_t key)
{
    const struct call_place *place = query_place(query, key).call;
    char *function = short_name(place->function);
    json_t *json = json_pack("{so so so}", "label", name_to_json(place->call), "caller",
                             name_to_json(function), "source", name_to_json(place->source));
    free(function);
    return json;
}

static json_t *describe_message_size(const struct query *query, size_t key)
{
    const struct call_place *place = query_place(query, key).call;
    char *label = size_label(query, key);
    json_t *json = json_pack("{so so so}", "label", name_to_json(place->call), "size",
                             json_figure(place->size), "sizes",
                             json_text(label + strlen(place->call) + strlen(", ")));
    free(label);
    return json;
}

static json_t *describe_file(const struct query *query, size_t key)
{
    return json_pack("{so}", "label", name_to_json(query_keys(query)->items[key].name));
}

/* Those of the named measures that the table has. Their names are added to `kept`. */
static struct quantities measures_of(struct query *query, const char *wanted, struct strings *kept)
{
    struct quantities found = {0};
    struct strings names = {0};
    strings_split(&names, wanted, " ");
    for (size_t i = 0; i < names.count; i++) {
        struct quantity quantity;
        if (!quantity_of_any_measure(results_summary(query_results(query)), names.items[i],
                                     &quantity) ||
            (query_value(query, query_rows(query), &quantity).quality == QUALITY_UNAVAILABLE &&
             !quantity_is(&quantity, MEASURE_RANKS)))
            continue;
        *APPEND(found.items, found.count) = quantity;
        strings_add(kept, names.items[i]);
    }
    strings_clear(&names);
    return found;
}

static json_t *list_to_json(struct sheet *sheet, const struct list *list)
{
    struct query_request request = *query_request(sheet->query);
    struct breakdown breakdown;
    struct strings names = {0};
    json_t *json = NULL;
    request.table = list->table;
    request.region = list->has_regions ? request.region : NULL;
    struct query *query = sheet_query(sheet, request, &breakdown, &json);
    if (!query)
        return json;
    const size_t count = query_keys(query)->count - 1;
    const struct quantities found = measures_of(query, list->measures, &names);
    size_t *order = keys_by_value(query, found.items),
           *positions = must_alloc(count + 1, sizeof *positions);
    json_t *rows = json_array(), *columns = json_array();
    for (size_t i = 0; i < count; i++)
        positions[order[i]] = i < MOST_ROWS ? i : NO_INDEX;
    for (size_t i = 0; i < count && i < MOST_ROWS; i++) {
        const struct query_row *row = &query_rows(query)[order[i]];
        json_t *described = list->describe(query, order[i]), *cells = json_array();
        for (const struct quantity *column = found.items; column < found.items + found.count;
             column++)
            json_array_append_new(
                cells, cell_to_json(sheet, query, row, column, query_value(query, row, column)));
        json_object_set_new(described, "cells", cells);
        json_array_append_new(rows, described);
    }
    for (size_t i = 0; i < found.count; i++)
        json_array_append_new(columns, quantity_to_json(query, &found.items[i]));
    json = json_pack("{so so sI so}", "columns", columns, "rows", rows, "count", (json_int_t)count,
                     "breakdown", breakdown_to_json(sheet, &breakdown, positions, &names));
    strings_clear(&names);
    free(found.items);
    free(positions);
    free(order);
    query_close(query);
    return json;
}

/* Senders by receivers, as digits joined by commas. What has no place in it is `elsewhere`. */
static json_t *matrix_to_json(const struct sheet *sheet, struct query *query, const char *measure)
{
    const size_t count = sheet->groups.count;
    double *sums = must_alloc(count * count, sizeof *sums), elsewhere = 0;
    struct quantity quantity;
    const bool is_known = quantity_of_any_measure(sheet->groups.summary, measure, &quantity);
    for (size_t key = 1; is_known && key < query_keys(query)->count; key++) {
        const struct call_place *pair = query_place(query, key).call;
        const double number =
            fmax(0, query_value(query, &query_rows(query)[key], &quantity).number);
        const size_t from = pair->rank <= INT32_MAX
                                ? rank_group_of(&sheet->groups, (int32_t)pair->rank)
                                : NO_INDEX,
                     to = pair->peer <= INT32_MAX
                              ? rank_group_of(&sheet->groups, (int32_t)pair->peer)
                              : NO_INDEX;
        *(from == NO_INDEX || to == NO_INDEX ? &elsewhere : &sums[from * count + to]) += number;
    }
    struct text text = {0};
    for (size_t i = 0; i < count * count; i++) {
        text_add(&text, i ? "," : "");
        text_add_digits(&text, sums[i] > 0 ? sums[i] : NAN);
    }
    json_t *json =
        json_pack("{so so}", "packed", json_text(text.data), "elsewhere", json_figure(elsewhere));
    free(text.data);
    free(sums);
    return json;
}

static json_t *peers_to_json(const struct sheet *sheet)
{
    struct query_request request = *query_request(sheet->query);
    struct strings remarks = {0};
    json_t *json = NULL;
    request.table = &table_of_peers;
    request.region = NULL;
    struct query *query = sheet_query(sheet, request, NULL, &json);
    if (!query)
        return json;
    remark_on_traffic(sheet->groups.summary, &remarks);
    json = json_pack("{sI so so so}", "count", (json_int_t)query_keys(query)->count - 1, "bytes",
                     matrix_to_json(sheet, query, "bytes"), "calls",
                     matrix_to_json(sheet, query, "calls"), "remarks", remarks_to_json(&remarks));
    query_close(query);
    return json;
}

void add_list_data(struct sheet *sheet, json_t *data)
{
    static const struct list
        sites = {&table_of_sites,
                 "thread_time mpi_wait_time lock_wait_time calls bytes caused_wait_time",
                 describe_site, true},
        sizes = {&table_of_sizes, "thread_time calls bytes", describe_message_size, true},
        files = {&table_of_files, "io_time io_calls read_bytes written_bytes ranks", describe_file,
                 false};
    struct strings remarks = {0};
    remarks_on_late_ranks(sheet->groups.summary, &remarks);
    json_object_set_new(data, "lateRanks", remarks_to_json(&remarks));
    json_object_set_new(data, "sites", list_to_json(sheet, &sites));
    json_object_set_new(data, "sizes", list_to_json(sheet, &sizes));
    json_object_set_new(data, "files", list_to_json(sheet, &files));
    json_object_set_new(data, "peers", peers_to_json(sheet));
}
