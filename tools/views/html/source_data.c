#include "tools/views/html/source_data.h"

#include "tools/query/remarks.h"
#include "tools/query/sample_table.h"
#include "tools/support/files.h"
#include "tools/support/function_names.h"
#include "tools/views/html/region_data.h"
#include "tools/views/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FUNCTIONS = 40, MOST_LINES = 3000, CONTEXT_LINES = 3, MOST_TEXT_BYTES = 300000 };
#define HOT_SHARE 0.01

/* The table's keys are named for their positions among these. */
struct places {
    struct line_place {
        size_t function, file;
        uint32_t line;
    } * items;
    size_t count;
    struct strings functions, files;
    struct dict index, function_index, file_index;
};

struct listing {
    struct sheet *sheet;
    struct query *query;
    const struct quantity *event;
    struct places places;
    double *totals;              /* by function */
    size_t *positions;           /* by function: on the page, or NO_INDEX */
    struct index_set *hot_lines; /* by file: those that get their text */
    size_t text_bytes;
};

static size_t position_of(struct strings *names, struct dict *index, const char *name)
{
    size_t *position = dict_place_text(index, name);
    if (*position == NO_INDEX) {
        *position = names->count;
        strings_add(names, name);
    }
    return *position;
}

static char *name_place(void *context, const struct site *site, char **source)
{
    struct places *places = context;
    (void)source;
    const size_t key[] = {
        position_of(&places->functions, &places->function_index, site->function),
        position_of(&places->files, &places->file_index, site->line ? site->file : ""), site->line};
    size_t *position = dict_place(&places->index, key, sizeof key);
    if (*position == NO_INDEX) {
        *position = places->count;
        *APPEND(places->items, places->count) = (struct line_place){key[0], key[1], site->line};
    }
    return must_format("%zu", *position);
}

static void places_clear(struct places *places)
{
    strings_clear(&places->functions);
    strings_clear(&places->files);
    dict_clear(&places->index);
    dict_clear(&places->function_index);
    dict_clear(&places->file_index);
    free(places->items);
}

static const struct line_place *place_of(const struct listing *listing, size_t key)
{
    return &listing->places.items[strtoul(query_keys(listing->query)->items[key].name, NULL, 10)];
}

static struct value value_of(const struct listing *listing, size_t key)
{
    return query_value(listing->query, &query_rows(listing->query)[key], listing->event);
}

static int by_total(const void *left, const void *right, void *totals)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const int order = ORDER_BY(((const double *)totals)[b], ((const double *)totals)[a]);
    return order ? order : ORDER_BY(a, b);
}

static bool is_hot(const struct listing *listing, size_t function)
{
    return listing->totals[function] >= HOT_SHARE * value_of(listing, 0).number;
}

static json_t *functions_to_json(struct listing *listing)
{
    const struct strings *names = &listing->places.functions;
    size_t *order = must_alloc(names->count, sizeof *order);
    char **labels = short_names((const char *const *)names->items, names->count);
    for (size_t key = 1; key < query_keys(listing->query)->count; key++)
        listing->totals[place_of(listing, key)->function] += fmax(0, value_of(listing, key).number);
    for (size_t i = 0; i < names->count; i++)
        order[i] = i;
    qsort_r(order, names->count, sizeof *order, by_total, listing->totals);
    json_t *array = json_array();
    for (size_t i = 0; i < names->count; i++) {
        const size_t function = order[i];
        const bool is_kept = i < MOST_FUNCTIONS && listing->totals[function] > 0;
        listing->positions[function] = is_kept ? i : NO_INDEX;
        if (is_kept)
            json_array_append_new(array,
                                  json_pack("{so so sb}", "label", name_to_json(labels[function]),
                                            "name", name_to_json(names->items[function]), "hot",
                                            is_hot(listing, function)));
        free(labels[function]);
    }
    free(labels);
    free(order);
    return array;
}

/* A line is [function, file, number, events, error]. `rows` gets each key's position. The first
 * line is all that has no place, and then comes one for the rest of each function. */
static json_t *lines_to_json(struct listing *listing, size_t function_count, size_t *rows)
{
    const size_t count = query_keys(listing->query)->count - 1;
    size_t *order = keys_by_value(listing->query, listing->event);
    double rest[MOST_FUNCTIONS + 1] = {0}, variances[MOST_FUNCTIONS + 1] = {0};
    json_t *lines = json_array(), *all = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct line_place *place = place_of(listing, order[i]);
        const struct value value = value_of(listing, order[i]);
        const size_t function = listing->positions[place->function];
        const size_t row = rows[order[i]] = function == NO_INDEX ? 0 : function + 1;
        if (!(value.number > 0))
            continue;
        if (!row || !place->line || json_array_size(lines) == MOST_LINES) {
            rest[row] += value.number;
            variances[row] += value.error * value.error;
            continue;
        }
        rows[order[i]] = function_count + 1 + json_array_size(lines);
        json_array_append_new(lines,
                              json_pack("[I I I o o]", (json_int_t)function,
                                        (json_int_t)place->file, (json_int_t)place->line,
                                        json_figure(value.number), json_figure(rint(value.error))));
        struct index_set *hot = &listing->hot_lines[place->file];
        if (is_hot(listing, place->function))
            *APPEND(hot->items, hot->count) = place->line;
    }
    for (size_t row = 0; row <= function_count; row++)
        json_array_append_new(all, json_pack("[I i i o o]", (json_int_t)row - 1, -1, 0,
                                             json_figure(rest[row]),
                                             json_figure(rint(sqrt(variances[row])))));
    json_array_extend(all, lines);
    json_decref(lines);
    free(order);
    return all;
}

static bool is_near(const struct index_set *lines, size_t number)
{
    for (size_t i = 0; i < lines->count; i++)
        if (number + CONTEXT_LINES >= lines->items[i] && number <= lines->items[i] + CONTEXT_LINES)
            return true;
    return false;
}

/* Fills `texts` by line number, and returns what the reader should know of them. */
static json_t *read_lines(struct listing *listing, size_t file, json_t *texts)
{
    const char *path = listing->places.files.items[file];
    struct error error;
    struct stat status = {0};
    /* Reading a pipe or a terminal would never end. */
    if (strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
        return json_string("There is no source text: this is no ordinary file.");
    char *content = read_text_file(path, &error), *rest = content;
    if (!content) {
        char *note = must_format("There is no source text: %s. Make the page where the source is.",
                                 error.text);
        json_t *json = json_text(note);
        free(note);
        return json;
    }
    size_t number = 1;
    for (const char *line; (line = next_line(&rest)) && listing->text_bytes < MOST_TEXT_BYTES;
         number++) {
        if (!is_near(&listing->hot_lines[file], number))
            continue;
        char key[24];
        json_t *text = name_to_json(line);
        snprintf(key, sizeof key, "%zu", number);
        listing->text_bytes += json_string_length(text) + strlen(key);
        json_object_set_new(texts, key, text);
    }
    free(content);
    const double started = listing->sheet->groups.summary->members[0].record.started;
    return json_string((double)status.st_mtime > started
                           ? "This file has changed since the run, so its lines may have moved."
                       : listing->text_bytes >= MOST_TEXT_BYTES
                           ? "The page has no room for more source text; see inst report --source."
                           : "");
}

static json_t *files_to_json(struct listing *listing, bool with_text)
{
    json_t *array = json_array();
    for (size_t file = 0; file < listing->places.files.count; file++) {
        json_t *texts = json_object();
        json_t *note = with_text && listing->hot_lines[file].count
                           ? read_lines(listing, file, texts)
                           : json_string("");
        json_array_append_new(array, json_pack("{so so so}", "path",
                                               name_to_json(listing->places.files.items[file]),
                                               "note", note, "texts", texts));
        free(listing->hot_lines[file].items);
    }
    return array;
}

static json_t *listing_to_json(struct listing *listing, struct breakdown *breakdown, bool with_text)
{
    struct query *query = listing->query;
    struct strings names = {0}, remarks = {0};
    size_t *rows = must_alloc(query_keys(query)->count, sizeof *rows);
    listing->totals = must_alloc(listing->places.functions.count, sizeof *listing->totals);
    listing->positions = must_alloc(listing->places.functions.count, sizeof *listing->positions);
    listing->hot_lines = must_alloc(listing->places.files.count, sizeof *listing->hot_lines);
    json_t *functions = functions_to_json(listing),
           *lines = lines_to_json(listing, json_array_size(functions), rows);
    /* Processor models may spell the event differently. */
    for (size_t i = 0; i < breakdown->names.count; i++)
        if (query_find_quantity(query, breakdown->names.items[i]) == listing->event)
            strings_add(&names, breakdown->names.items[i]);
    remarks_on_table(query, &remarks);
    json_t *json = json_pack("{so so so so sb so so}", "event",
                             quantity_to_json(query, listing->event), "functions", functions,
                             "lines", lines, "files", files_to_json(listing, with_text), "hasText",
                             with_text, "remarks", remarks_to_json(&remarks), "breakdown",
                             breakdown_to_json(listing->sheet, breakdown, rows, &names));
    strings_clear(&names);
    free(listing->totals);
    free(listing->positions);
    free(listing->hot_lines);
    free(rows);
    return json;
}

json_t *source_to_json(struct sheet *sheet, const char *sort, bool with_text)
{
    struct listing listing = {.sheet = sheet};
    const struct site_keying keying = {KIND_USER, name_place, &listing.places};
    struct breakdown breakdown;
    json_t *json = NULL;
    listing.query = sheet_query(sheet, request_for_samples(query_request(sheet->query), &keying),
                                &breakdown, &json);
    if (listing.query) {
        const struct quantity *named = sort ? query_find_quantity(listing.query, sort) : NULL;
        listing.event = named && named->event ? named : query_first_event(listing.query);
        json = listing.event && value_of(&listing, 0).number > 0
                   ? listing_to_json(&listing, &breakdown, with_text)
                   : json_pack("{ss}", "missing",
                               "no samples were taken; inst report --by line says why");
        breakdown_clear(&breakdown);
    }
    query_close(listing.query);
    places_clear(&listing.places);
    return json;
}
