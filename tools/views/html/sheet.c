#include "tools/views/html/sheet.h"

#include "tools/query/shares.h"
#include "tools/views/html/explanations.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 40000, BREAKDOWN_BYTES = 2400000, LONGEST_NAME = 300 };

static void add_quantity(struct sheet *sheet, struct quantity quantity)
{
    const struct query_row *rows = query_rows(sheet->query);
    /* A metric that has no value for the program is left to the tree, which says why. */
    const size_t count = quantity_is_measure(&quantity) ? query_keys(sheet->query)->count : 1;
    size_t key = 0;
    while (key < count &&
           query_value(sheet->query, &rows[key], &quantity).quality == QUALITY_UNAVAILABLE)
        key++;
    if (key < count)
        *APPEND(sheet->quantities.items, sheet->quantities.count) = quantity;
}

/* In the order in which they get room by rank: times, metrics, and then the rest. */
static void choose_quantities(struct sheet *sheet)
{
    static const struct quantity first[] = {
        {.name = "time", .unit = "s", .measure = MEASURE_TIME},
        {.name = "work_time", .unit = "s", .measure = MEASURE_MAX_WORK_TIME},
        {.name = "share", .unit = "fraction", .measure = MEASURE_OWN_TIME},
        {.name = "calls", .unit = "calls", .measure = MEASURE_CALLS},
        {.name = "waiting", .unit = "fraction", .measure = MEASURE_OWN_WAIT_TIME}};
    const struct quantities *all = query_quantities(sheet->query);
    for (size_t i = 0; i < COUNT_OF(first); i++)
        add_quantity(sheet, first[i]);
    for (const struct quantity *quantity = all->items; quantity < all->items + all->count;
         quantity++)
        if (quantity->metric)
            add_quantity(sheet, *quantity);
    for (const struct quantity *quantity = all->items; quantity < all->items + all->count;
         quantity++)
        if (quantity->event ||
            (quantity_is(quantity, MEASURE_DECLARED) && !starts_with(quantity->name, "split_")))
            add_quantity(sheet, *quantity);
}

/* The wanted ones and their ancestors. */
static void choose_regions(struct sheet *sheet)
{
    struct query *query = sheet->query;
    const struct regions *regions = query_keys(query);
    const struct quantity thread_time = quantity_of_measure(MEASURE_THREAD_TIME);
    bool *shown = must_alloc(regions->count, sizeof *shown);
    for (size_t region = regions->count; region-- > 1;) {
        shown[region] |= query_wants(query, region);
        shown[regions->items[region].parent] |= shown[region];
    }
    for (size_t region = 0; region < regions->count; region++)
        if (region == 0 || (shown[region] && !query_rows(query)[region].is_empty))
            *APPEND(sheet->regions.items, sheet->regions.count) = region;
    free(shown);
    query_sort(query, query_rows(query), &thread_time, sheet->regions.items + 1,
               sheet->regions.count - 1);
    const size_t most = 1 + MOST_CELLS / (sheet->quantities.count + 10);
    sheet->region_count = sheet->regions.count;
    sheet->regions.count = sheet->region_count < most ? sheet->region_count : most;
    sheet->shown_as = must_alloc(regions->count, sizeof *sheet->shown_as);
    for (size_t i = 0; i < sheet->regions.count; i++)
        sheet->shown_as[sheet->regions.items[i]] = sheet->regions.items[i];
    for (size_t region = 1; region < regions->count; region++)
        if (!sheet->shown_as[region])
            sheet->shown_as[region] = sheet->shown_as[regions->items[region].parent];
}

void sheet_open(struct sheet *sheet, struct query *query)
{
    *sheet = (struct sheet){
        .query = query,
        .groups = rank_groups_create(results_summary(query_results(query)), MOST_GROUPS),
        .breakdown_room = BREAKDOWN_BYTES,
        .notes = json_array()};
    choose_quantities(sheet);
    choose_regions(sheet);
}

void sheet_clear(struct sheet *sheet)
{
    rank_groups_clear(&sheet->groups);
    dict_clear(&sheet->note_index);
    json_decref(sheet->notes);
    free(sheet->regions.items);
    free(sheet->shown_as);
    free(sheet->quantities.items);
}

struct value sheet_value(const struct sheet *sheet, const struct query_row *row,
                         const struct quantity *quantity, double whole)
{
    if (!quantity_is(quantity, MEASURE_OWN_TIME) && !quantity_is(quantity, MEASURE_OWN_WAIT_TIME))
        return query_value(sheet->query, row, quantity);
    const struct share share = share_of(sheet->query, row, whole);
    return value_exact(quantity->measure == MEASURE_OWN_TIME ? share.all : share.waiting);
}

static void add_marks(struct text *text, struct query *query, const struct query_row *row,
                      const struct quantity *quantity, const struct value *value)
{
    if (value->quality == QUALITY_UNAVAILABLE)
        return;
    if (value->quality == QUALITY_ESTIMATED || value->coverage < 1 || value->error > 0)
        text_add(text, "~");
    if (value->note_kind >= NOTE_DOUBT)
        text_add(text, "?");
    if (quantity->metric && query_is_flagged(query, row, quantity->metric))
        text_add(text, "*");
}

json_t *cell_to_json(struct sheet *sheet, struct query *query, const struct query_row *row,
                     const struct quantity *quantity, struct value value)
{
    struct text marks = {0};
    add_marks(&marks, query, row, quantity, &value);
    char *note = explain_value(query, row, quantity, &value);
    size_t *place = dict_place_text(&sheet->note_index, note);
    if (*place == NO_INDEX) {
        *place = json_array_size(sheet->notes);
        json_array_append_new(sheet->notes, json_text(note));
    }
    json_t *cell = json_figure(value.quality == QUALITY_UNAVAILABLE ? NAN : value.number);
    if (marks.length || *note)
        cell = json_pack("[o o I o]", cell, json_text(marks.data), (json_int_t)*place,
                         json_figure(value.error));
    free(marks.data);
    free(note);
    return cell;
}

void text_add_digits(struct text *text, double number)
{
    char digits[32];
    if (!isfinite(number))
        return;
    snprintf(digits, sizeof digits, fabs(number) >= 1e3 && fabs(number) < 1e5 ? "%.0f" : "%.4g",
             number);
    const char *exponent = strchr(digits, 'e');
    if (exponent)
        text_addf(text, "%.*se%ld", (int)(exponent - digits), digits,
                  strtol(exponent + 1, NULL, 10));
    else
        text_add(text, digits + starts_with(digits, "0."));
}

void text_add_cell(struct text *text, struct query *query, const struct query_row *row,
                   const struct quantity *quantity, struct value value)
{
    if (value.quality == QUALITY_UNAVAILABLE || !isfinite(value.number))
        return;
    add_marks(text, query, row, quantity, &value);
    text_add_digits(text, value.number);
}

struct query *sheet_query(const struct sheet *sheet, struct query_request request,
                          struct breakdown *breakdown, json_t **absence)
{
    struct error error;
    request.group_by = GROUP_BY_JOB;
    request.breakdown = breakdown;
    if (breakdown)
        *breakdown = (struct breakdown){.groups = &sheet->groups};
    struct query *query = query_open(query_results(sheet->query), &request, &error);
    if (!query)
        *absence = json_pack("{so}", "missing", json_text(error.text));
    if (!query && breakdown)
        breakdown_clear(breakdown);
    return query;
}

static int by_origin(const void *left, const void *right)
{
    const struct portion_place *a = &((const struct portion *)left)->place,
                               *b = &((const struct portion *)right)->place;
    return a->key != b->key         ? ORDER_BY(a->key, b->key)
           : a->region != b->region ? ORDER_BY(a->region, b->region)
                                    : ORDER_BY(a->group, b->group);
}

static char *pack_portions(struct breakdown *breakdown, const struct strings *names)
{
    struct text text = {0};
    if (breakdown->count)
        qsort(breakdown->portions, breakdown->count, sizeof *breakdown->portions, by_origin);
    for (size_t first = 0, end = 0; first < breakdown->count; first = end) {
        const struct portion *portions = breakdown->portions;
        const struct portion_place *place = &portions[first].place;
        while (end < breakdown->count && by_origin(&portions[first], &portions[end]) == 0)
            end++;
        text_addf(&text, "%s%u,%u,%u", first ? ";" : "", place->key, place->region, place->group);
        for (size_t name = 0; name < names->count; name++) {
            text_add(&text, ",");
            for (size_t i = first; i < end; i++)
                if (strcmp(breakdown->names.items[portions[i].place.name], names->items[name]) == 0)
                    text_add_digits(&text, portions[i].number);
        }
        while (text.data[text.length - 1] == ',')
            text.data[--text.length] = '\0';
    }
    return text_take(&text);
}

json_t *breakdown_to_json(struct sheet *sheet, struct breakdown *breakdown, const size_t *rows,
                          const struct strings *names)
{
    breakdown_move(breakdown, rows, sheet->shown_as);
    char *packed = pack_portions(breakdown, names);
    if (strlen(packed) > sheet->breakdown_room / 2 && !breakdown->has_lost_ranks) {
        free(packed);
        breakdown_lose_ranks(breakdown);
        packed = pack_portions(breakdown, names);
    }
    sheet->breakdown_room -=
        strlen(packed) < sheet->breakdown_room ? strlen(packed) : sheet->breakdown_room;
    json_t *json = json_pack("{so ss sb}", "names", texts_to_json(names), "packed", packed,
                             "hasRanks", !breakdown->has_lost_ranks);
    free(packed);
    breakdown_clear(breakdown);
    return json;
}

size_t *keys_by_value(struct query *query, const struct quantity *quantity)
{
    const size_t count = query_keys(query)->count - 1;
    size_t *keys = must_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = i + 1;
    query_sort(query, query_rows(query), quantity, keys, count);
    return keys;
}

json_t *remarks_to_json(struct strings *remarks)
{
    json_t *array = texts_to_json(remarks);
    strings_clear(remarks);
    return array;
}

json_t *name_to_json(const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    while (length && (name[length] & 0xc0) == 0x80 && length > LONGEST_NAME - 4)
        length--;
    char *cut = must_format("%.*s%s", (int)length, name, name[length] ? "…" : "");
    json_t *json = json_text(cut);
    free(cut);
    return json;
}
