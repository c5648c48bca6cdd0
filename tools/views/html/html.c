#include "tools/views/html/html.h"

#include "support/embed.h"
#include "tools/query/findings.h"
#include "tools/query/sample_table.h"
#include "tools/query/shares.h"
#include "tools/views/grid.h"
#include "tools/views/html/heat_map.h"
#include "tools/views/launch_json.h"
#include "tools/views/records.h"
#include "tools/views/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

EMBED_FILE(page_html, "tools/views/html/page.html");
EMBED_FILE(page_css, "tools/views/html/page.css");
EMBED_FILE(page_js, "tools/views/html/page.js");
EMBED_FILE(charts_js, "tools/views/html/charts.js");

enum { MOST_CELLS = 40000, HOT_LINES = 40 };

struct page_data {
    struct query *query;
    struct index_set regions;     /* the costliest first */
    struct quantities quantities; /* those with a value somewhere */
    struct dict note_index;
    json_t *notes;
};

static json_t *formula_to_json(const struct query *query, const struct quantity *quantity)
{
    const struct expr *formulas[2];
    struct text text = {0};
    if (quantity->metric &&
        metric_formulas(query_definitions(query), quantity->metric, query_arch(query), formulas))
        expr_print(formulas[0], &text);
    json_t *formula = json_text(text.data);
    free(text.data);
    return formula;
}

static json_t *quantity_to_json(const struct query *query, const struct quantity *quantity)
{
    const struct metric *metric = quantity->metric;
    return json_pack("{so so so so so sb}", "name", json_text(quantity->name), "unit",
                     json_text(quantity->unit), "formula", formula_to_json(query, quantity),
                     "description", json_text(metric ? metric->naming.description : ""), "advice",
                     json_text(metric ? metric->advice : ""), "inGrid",
                     quantity->event ? quantity->was_requested
                     : metric        ? (quantity->tags & TAG_GRID) != 0
                                     : quantity->measure != MEASURE_THREAD_TIME);
}

/* A cell is its number, or with more to say [number, marks, position among the notes]. */
static json_t *cell_to_json(struct page_data *data, const struct query_row *row,
                            const struct quantity *quantity)
{
    const struct value value = query_value(data->query, row, quantity);
    const bool is_flagged =
        quantity->metric && query_is_flagged(data->query, row, quantity->metric);
    char *note = describe_value(&value, quantity->unit);
    size_t *place = dict_place_text(&data->note_index, note);
    if (*place == NO_INDEX) {
        *place = json_array_size(data->notes);
        json_array_append_new(data->notes, json_text(note));
    }
    const bool is_plain = !is_flagged && !*note;
    free(note);
    if (is_plain)
        return json_figure(value.number);
    char *marks = must_format(
        "%s%s%s", value.quality == QUALITY_ESTIMATED ? "~" : "", is_flagged ? "*" : "",
        value.quality != QUALITY_UNAVAILABLE && value.note_kind >= NOTE_DOUBT ? "?" : "");
    json_t *cell = json_pack("[o s I]", json_figure(value.number), marks, (json_int_t)*place);
    free(marks);
    return cell;
}

static void choose_quantities(struct page_data *data)
{
    const struct quantities *all = query_quantities(data->query);
    for (const struct quantity *quantity = all->items; quantity < all->items + all->count;
         quantity++) {
        const struct value value = query_value(data->query, query_rows(data->query), quantity);
        if (!quantity_is(quantity, MEASURE_OVERHEAD_TIME) && value.quality != QUALITY_UNAVAILABLE &&
            (!quantity_is(quantity, MEASURE_WAIT_TIME) || value.number > 0))
            *APPEND(data->quantities.items, data->quantities.count) = *quantity;
    }
}

/* The wanted ones and their ancestors. */
static void choose_regions(struct page_data *data)
{
    struct query *query = data->query;
    const struct regions *regions = query_keys(query);
    const struct quantity thread_time = quantity_of_measure(MEASURE_THREAD_TIME);
    bool *shown = must_alloc(regions->count, sizeof *shown);
    for (size_t region = regions->count; region-- > 1;) {
        shown[region] |= query_wants(query, region);
        shown[regions->items[region].parent] |= shown[region];
    }
    for (size_t region = 0; region < regions->count; region++)
        if (region == 0 || (shown[region] && !query_rows(query)[region].is_empty))
            *APPEND(data->regions.items, data->regions.count) = region;
    free(shown);
    query_sort(query, query_rows(query), &thread_time, data->regions.items + 1,
               data->regions.count - 1);
}

static json_t *roofline_point(struct query *query, const struct query_row *row)
{
    struct error ignored;
    const struct value intensity = query_metric(
        query, row, metric_find(query_definitions(query), "Arithmetic Intensity", &ignored));
    const struct value rate =
        query_metric(query, row, metric_find(query_definitions(query), "FLOPS", &ignored));
    return intensity.number > 0 && rate.number > 0
               ? json_pack("[f f]", intensity.number, rate.number)
               : json_null();
}

static json_t *regions_to_json(struct page_data *data)
{
    struct query *query = data->query;
    const double whole = shares_whole(query, query_rows(query));
    json_t *array = json_array();
    for (size_t i = 0; i < data->regions.count && i * (data->quantities.count + 10) < MOST_CELLS;
         i++) {
        const size_t index = data->regions.items[i];
        const struct region *region = &query_keys(query)->items[index];
        const struct query_row *row = &query_rows(query)[index];
        const struct share share = share_of(query, row, whole);
        json_t *cells = json_array();
        for (size_t q = 0; q < data->quantities.count; q++)
            json_array_append_new(cells, cell_to_json(data, row, &data->quantities.items[q]));
        char *label = key_label(query, index), *name = must_strndup(region->name, 300);
        label[strnlen(label, 120)] = '\0';
        json_array_append_new(
            array,
            json_pack("{sI si so so ss so so so sb sb so so}", "id", (json_int_t)index, "parent",
                      region->parent, "label", json_text(label), "name", json_text(name), "kind",
                      kind_names[region->kind], "source", json_text(region->source), "share",
                      json_figure(share.all), "waiting", json_figure(share.waiting), "beside",
                      share.is_beside, "tooShort", query_is_too_short(query, row), "roofline",
                      roofline_point(query, row), "cells", cells));
        free(label);
        free(name);
    }
    return array;
}

static json_t *tree_to_json(const struct page_data *data)
{
    const struct view *outline = query_outline(data->query);
    json_t *array = json_array();
    for (const struct view_line *line = outline->lines; line < outline->lines + outline->count;
         line++) {
        json_int_t position = -1;
        for (size_t q = 0; line->metric && q < data->quantities.count; q++)
            if (data->quantities.items[q].metric == line->metric)
                position = (json_int_t)q;
        if (line->tags & TAG_SUMMARY)
            json_array_append_new(
                array,
                json_pack("{so sI si sb}", "label",
                          json_text(line->metric ? line->metric->naming.name : line->heading),
                          "quantity", position, "depth", (int)line->depth, "collapsed",
                          (line->tags & TAG_COLLAPSED) != 0));
    }
    return array;
}

static json_t *hot_lines_to_json(const struct query *regions, const char *sort)
{
    struct error ignored;
    const struct query_request request = request_for_samples(query_request(regions), &by_line);
    struct query *query = query_open(query_results(regions), &request, &ignored);
    const struct quantity *event = query ? query_first_event(query) : NULL;
    json_t *result = json_null();
    if (event) {
        size_t count;
        size_t *order = sampled_order(query, sort, &count);
        json_t *rows = json_array();
        const double all = query_value(query, query_rows(query), event).number;
        for (size_t i = 0; i < count && i < HOT_LINES; i++) {
            char *label = key_label(query, order[i]);
            const struct value value = query_value(query, &query_rows(query)[order[i]], event);
            json_array_append_new(rows, json_pack("{so so so so}", "label", json_text(label),
                                                  "events", json_figure(value.number), "share",
                                                  json_figure(value.number / all), "error",
                                                  json_figure(value.error / value.number)));
            free(label);
        }
        result = json_pack("{so so so}", "event", json_text(event->name), "unit",
                           json_text(event->unit), "rows", rows);
        free(order);
    }
    query_close(query);
    return result;
}

static json_t *peak_of(const struct query *query, const char *name)
{
    return json_figure(query_constant(query, name) * (double)query_rows(query)[0].nodes);
}

/* Each finding gets the id of its region on the page. */
static json_t *launch_with_links(struct query *query)
{
    json_t *launch = launch_to_json(query);
    struct findings findings;
    findings_collect(query, &findings);
    for (size_t i = 0; i < findings.count; i++)
        json_object_set_new(json_array_get(json_object_get(launch, "findings"), i), "id",
                            json_integer((json_int_t)findings.items[i].blames->key));
    findings_clear(&findings);
    return launch;
}

static json_t *quantities_to_json(const struct query *query, const struct quantities *quantities)
{
    json_t *array = json_array();
    for (size_t q = 0; q < quantities->count; q++)
        json_array_append_new(array, quantity_to_json(query, &quantities->items[q]));
    return array;
}

/* Threads differ in their work, not in a team's elapsed time, so the map starts with that. */
static json_t *heat_to_json(const struct page_data *data)
{
    struct query *query = data->query;
    struct quantities mapped = {0};
    if (!isnan(query_measure(query, query_rows(query), MEASURE_TIME)))
        *APPEND(mapped.items, mapped.count) =
            (struct quantity){.name = "work_time", .unit = "s", .measure = MEASURE_MAX_WORK_TIME};
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t q = 0; q < data->quantities.count; q++) {
            const struct quantity *quantity = &data->quantities.items[q];
            if ((quantity->event != NULL) == pass && !quantity_is(quantity, MEASURE_THREAD_TIME))
                *APPEND(mapped.items, mapped.count) = *quantity;
        }
    }
    json_t *heat = heat_map_to_json(query, &data->regions, &mapped);
    json_object_set_new(heat, "quantities", quantities_to_json(query, &mapped));
    free(mapped.items);
    return heat;
}

static json_t *gather(struct query *query, const char *sort)
{
    struct page_data data = {.query = query, .notes = json_array()};
    choose_quantities(&data);
    choose_regions(&data);
    json_t *events = json_array(), *heat = heat_to_json(&data);
    for (size_t q = 0; q < data.quantities.count; q++)
        if (data.quantities.items[q].event)
            json_array_append_new(events, json_text(data.quantities.items[q].name));
    json_t *root =
        json_pack("{so so so so sI so so so so so so}", "launch", launch_with_links(query),
                  "quantities", quantities_to_json(query, &data.quantities), "events", events,
                  "regions", regions_to_json(&data), "regionCount", (json_int_t)data.regions.count,
                  "notes", data.notes, "tree", tree_to_json(&data), "heat", heat, "hot",
                  hot_lines_to_json(query, sort), "peakBandwidth", peak_of(query, "peak_bandwidth"),
                  "peakFlops", peak_of(query, "peak_flops"));
    dict_clear(&data.note_index);
    free(data.regions.items);
    free(data.quantities.items);
    return root;
}

/* No `<` is left, so a name cannot end the script element. */
static int write_escaped(const char *json, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(json[i], stream);
    }
    return 0;
}

void write_html(const struct page *page, struct query *query)
{
    FILE *stream = page->stream;
    json_t *data = gather(query, page->listing.sort);
    const char *at = page_html;
    for (const char *slot; (slot = strstr(at, "/*{")); at = strstr(slot, "}*/") + strlen("}*/")) {
        fwrite(at, 1, (size_t)(slot - at), stream);
        if (starts_with(slot, "/*{data}"))
            json_dump_callback(data, write_escaped, stream, JSON_COMPACT | JSON_REAL_PRECISION(6));
        else
            fputs(starts_with(slot, "/*{style}")    ? page_css
                  : starts_with(slot, "/*{charts}") ? charts_js
                                                    : page_js,
                  stream);
    }
    fputs(at, stream);
    json_decref(data);
}
