#include "tools/views/html/region_data.h"

#include "tools/query/findings.h"
#include "tools/query/remarks.h"
#include "tools/query/shares.h"
#include "tools/query/split.h"
#include "tools/views/launch_json.h"
#include "tools/views/writer.h"

#include <stdlib.h>

static json_t *formula_to_json(const struct query *query, const struct quantity *quantity)
{
    const struct expr *formulas[2];
    struct text text = {0};
    if (quantity->metric &&
        metric_formulas(query_definitions(query), quantity->metric, query_arch(query), formulas))
        expr_print(formulas[0], &text);
    json_t *formula = name_to_json(text.data ? text.data : "");
    free(text.data);
    return formula;
}

json_t *quantity_to_json(const struct query *query, const struct quantity *quantity)
{
    const struct metric *metric = quantity->metric;
    return json_pack("{so so ss so so so sb}", "name", json_text(quantity->name), "unit",
                     json_text(quantity->unit), "kind",
                     metric            ? "metric"
                     : quantity->event ? "event"
                                       : "measure",
                     "formula", formula_to_json(query, quantity), "description",
                     json_text(metric ? metric->naming.description : ""), "advice",
                     json_text(metric ? metric->advice : ""), "inGrid",
                     quantity->event ? quantity->was_requested
                                     : !metric || (quantity->tags & TAG_GRID) != 0);
}

static json_t *roofline_point(struct query *query, const struct query_row *row)
{
    struct error ignored;
    const struct value intensity = query_metric(
        query, row, metric_find(query_definitions(query), "Arithmetic Intensity", &ignored));
    const struct value rate =
        query_metric(query, row, metric_find(query_definitions(query), "FLOPS", &ignored));
    return intensity.number > 0 && rate.number > 0
               ? json_pack("[o o]", json_figure(intensity.number), json_figure(rate.number))
               : json_null();
}

static json_t *region_to_json(struct sheet *sheet, size_t key, double whole)
{
    struct query *query = sheet->query;
    const struct region *region = &query_keys(query)->items[key];
    const struct query_row *row = &query_rows(query)[key];
    json_t *cells = json_array();
    for (size_t q = 0; q < sheet->quantities.count; q++) {
        const struct quantity *quantity = &sheet->quantities.items[q];
        json_array_append_new(cells, cell_to_json(sheet, query, row, quantity,
                                                  sheet_value(sheet, row, quantity, whole)));
    }
    return json_pack("{sI sI so so ss so sb sb so so so so}", "id", (json_int_t)key, "parent",
                     key ? (json_int_t)sheet->shown_as[region->parent] : -1, "label",
                     name_to_json(query_label(query, key)), "name", name_to_json(region->name),
                     "kind", kind_names[region->kind], "source", name_to_json(region->source),
                     "beside", share_of(query, row, whole).is_beside, "tooShort",
                     query_is_too_short(query, row), "threads",
                     json_figure(query_measure(query, row, MEASURE_THREADS)), "ranks",
                     json_figure(query_measure(query, row, MEASURE_RANKS)), "roofline",
                     roofline_point(query, row), "cells", cells);
}

/* A metric without a value brings the cell that says why. */
static json_t *tree_line_to_json(struct sheet *sheet, const struct view_line *line)
{
    json_int_t position = -1;
    for (size_t q = 0; line->metric && q < sheet->quantities.count; q++)
        if (sheet->quantities.items[q].metric == line->metric)
            position = (json_int_t)q;
    json_t *json = json_pack("{so sI si sb}", "label",
                             json_text(line->metric ? line->metric->naming.name : line->heading),
                             "quantity", position, "depth", (int)line->depth, "collapsed",
                             (line->tags & TAG_COLLAPSED) != 0);
    if (line->metric && position < 0) {
        struct query *query = sheet->query;
        const struct quantity quantity = quantity_of_metric(line->metric);
        json_object_set_new(json, "absent", quantity_to_json(query, &quantity));
        json_object_set_new(json, "cell",
                            cell_to_json(sheet, query, query_rows(query), &quantity,
                                         query_value(query, query_rows(query), &quantity)));
    }
    return json;
}

static json_t *tree_to_json(struct sheet *sheet)
{
    const struct view *outline = query_outline(sheet->query);
    json_t *array = json_array();
    for (size_t i = 0; i < outline->count; i++)
        if (outline->lines[i].tags & TAG_SUMMARY)
            json_array_append_new(array, tree_line_to_json(sheet, &outline->lines[i]));
    return array;
}

static json_t *peak_of(const struct query *query, const char *name)
{
    return json_figure(query_constant(query, name) * (double)query_rows(query)[0].nodes);
}

static json_t *launch_for_page(const struct sheet *sheet)
{
    struct query *query = sheet->query;
    json_t *launch = launch_to_json(query);
    struct findings findings;
    findings_collect(query, &findings);
    for (size_t i = 0; i < findings.count; i++) {
        json_t *finding = json_array_get(json_object_get(launch, "findings"), i);
        json_object_set_new(
            finding, "id",
            json_integer((json_int_t)sheet->shown_as[findings.items[i].blames->key]));
        json_object_set_new(finding, "description",
                            json_text(findings.items[i].metric->naming.description));
        json_object_del(finding, "places");
    }
    findings_clear(&findings);
    struct strings remarks = {0};
    remarks_on_exits(query_results(query), &remarks);
    json_object_set_new(launch, "endings", remarks_to_json(&remarks));
    /* The metric tree says why a value is missing, where it is missing. */
    remarks_on_run(query, &remarks);
    json_object_set_new(launch, "notes", remarks_to_json(&remarks));
    remarks_on_unseen(query_results(query), &remarks);
    remarks_on_resources(query_results(query), &remarks);
    json_object_set_new(launch, "resources", remarks_to_json(&remarks));
    return launch;
}

/* Events that were asked for and have no count, each with the cell that says why. */
static json_t *uncounted_to_json(struct sheet *sheet)
{
    struct query *query = sheet->query;
    const struct quantities *all = query_quantities(query);
    json_t *array = json_array();
    for (const struct quantity *event = all->items; event < all->items + all->count; event++) {
        const struct value value = query_value(query, query_rows(query), event);
        if (event->event && event->was_requested && value.quality == QUALITY_UNAVAILABLE)
            json_array_append_new(
                array, json_pack("{so so}", "name", json_text(event->name), "cell",
                                 cell_to_json(sheet, query, query_rows(query), event, value)));
    }
    return array;
}

void add_region_data(struct sheet *sheet, json_t *data)
{
    struct query *query = sheet->query;
    const double whole = shares_whole(query, query_rows(query));
    json_t *quantities = json_array(), *regions = json_array();
    for (size_t q = 0; q < sheet->quantities.count; q++)
        json_array_append_new(quantities, quantity_to_json(query, &sheet->quantities.items[q]));
    for (size_t i = 0; i < sheet->regions.count; i++)
        json_array_append_new(regions, region_to_json(sheet, sheet->regions.items[i], whole));
    json_object_update_new(
        data, json_pack("{so so so sI so so so so}", "launch", launch_for_page(sheet), "quantities",
                        quantities, "regions", regions, "regionCount",
                        (json_int_t)sheet->region_count, "tree", tree_to_json(sheet), "uncounted",
                        uncounted_to_json(sheet), "peakBandwidth", peak_of(query, "peak_bandwidth"),
                        "peakFlops", peak_of(query, "peak_flops")));
}
