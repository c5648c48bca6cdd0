/* Gathers the page's data. page.js draws it. */
#include "tools/views/html/html.h"

#include "support/embed.h"
#include "tools/query/findings.h"
#include "tools/views/grid.h"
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
    struct study *study;
    struct index_set regions;    /* the costliest first */
    struct index_set quantities; /* those with a value somewhere */
    struct dict note_index;
    json_t *notes;
};

static json_t *formula_to_json(const struct study *study, const struct quantity *quantity)
{
    const struct expr *formulas[2];
    struct text text = {0};
    if (quantity->metric &&
        metric_formulas(study->definitions, quantity->metric, study->models[0].arch, formulas))
        expr_print(formulas[0], &text);
    json_t *formula = json_text(text.data);
    free(text.data);
    return formula;
}

static json_t *quantity_to_json(const struct study *study, const struct quantity *quantity)
{
    const struct metric *metric = quantity->metric;
    return json_pack("{so so so so so sb}", "name", json_text(quantity->name), "unit",
                     json_text(quantity->unit), "formula", formula_to_json(study, quantity),
                     "description", json_text(metric ? metric->naming.description : ""), "advice",
                     json_text(metric ? metric->advice : ""), "inGrid",
                     quantity->event ? quantity->was_requested
                     : metric        ? (quantity->tags & TAG_GRID) != 0
                                     : quantity->measure != MEASURE_THREAD_TIME);
}

/* A cell is its number, or with more to say [number, marks, position among the notes]. */
static json_t *cell_to_json(struct page_data *data, const struct quantity *quantity)
{
    const struct value value = study_value(data->study, quantity);
    const bool is_flagged = quantity->metric && study_is_flagged(data->study, quantity->metric);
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

static void choose_contents(struct page_data *data)
{
    struct study *study = data->study;
    const struct summary *summary = study->summary;
    study_set_row(study, study->whole);
    for (size_t i = 0; i < study->quantity_count; i++) {
        const struct quantity *quantity = &study->quantities[i];
        const struct value value = study_value(study, quantity);
        if (quantity->measure != MEASURE_OVERHEAD_TIME && value.quality != QUALITY_UNAVAILABLE &&
            (quantity->measure != MEASURE_WAIT_TIME || value.number > 0))
            *APPEND(data->quantities.items, data->quantities.count) = i;
    }
    bool *wanted = regions_matching(&summary->regions, study->options->region);
    for (size_t region = summary->regions.count; region-- > 1;)
        wanted[summary->regions.items[region].parent] |= wanted[region];
    for (size_t region = 0; region < summary->regions.count; region++)
        if (region == 0 || (wanted[region] && !tally_is_empty(&summary->tallies[region])))
            *APPEND(data->regions.items, data->regions.count) = region;
    free(wanted);
    sort_regions(study, summary->tallies, &(struct quantity){.measure = MEASURE_THREAD_TIME},
                 data->regions.items + 1, data->regions.count - 1);
}

static json_t *roofline_point(struct study *study)
{
    struct error ignored;
    const struct value intensity =
        study_metric(study, metric_find(study->definitions, "Arithmetic Intensity", &ignored));
    const struct value rate =
        study_metric(study, metric_find(study->definitions, "FLOPS", &ignored));
    return intensity.number > 0 && rate.number > 0
               ? json_pack("[f f]", intensity.number, rate.number)
               : json_null();
}

static json_t *regions_to_json(struct page_data *data)
{
    struct study *study = data->study;
    json_t *array = json_array();
    for (size_t i = 0; i < data->regions.count && i * (data->quantities.count + 10) < MOST_CELLS;
         i++) {
        const size_t index = data->regions.items[i];
        const struct region *region = &study->summary->regions.items[index];
        const struct tally *tally = &study->summary->tallies[index];
        json_t *cells = json_array();
        study_set_row(study, study_job_row(study, index));
        for (size_t q = 0; q < data->quantities.count; q++)
            json_array_append_new(
                cells, cell_to_json(data, &study->quantities[data->quantities.items[q]]));
        char *label = region_label(study->summary, index), *name = must_strndup(region->name, 300);
        label[strnlen(label, 120)] = '\0';
        json_array_append_new(
            array, json_pack("{sI si so so ss so so sb so so}", "id", (json_int_t)index, "parent",
                             region->parent, "label", json_text(label), "name", json_text(name),
                             "kind", kind_names[region->kind], "source", json_text(region->source),
                             "self", json_figure(tally->measures[MEASURE_SELF_TIME]), "tooShort",
                             tally_is_too_short(tally, index), "roofline", roofline_point(study),
                             "cells", cells));
        free(label);
        free(name);
    }
    return array;
}

static json_t *tree_to_json(const struct page_data *data)
{
    const struct study *study = data->study;
    json_t *array = json_array();
    for (const struct view_line *line = study->view.lines;
         line < study->view.lines + study->view.count; line++) {
        json_int_t position = -1;
        for (size_t q = 0; line->metric && q < data->quantities.count; q++)
            if (study->quantities[data->quantities.items[q]].metric == line->metric)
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

static json_t *hot_lines_to_json(const struct study *regions)
{
    struct error ignored;
    struct study *study = sampled_study(regions, BY_LINE, &ignored);
    const struct quantity *event = study ? first_sampled(study) : NULL;
    json_t *result = json_null();
    if (event) {
        size_t count;
        size_t *order = sampled_order(study, &count);
        json_t *rows = json_array();
        study_set_row(study, study->whole);
        const double all = study_value(study, event).number;
        for (size_t i = 0; i < count && i < HOT_LINES; i++) {
            char *label = region_label(study->summary, order[i]);
            study_set_row(study, study_job_row(study, order[i]));
            const struct value value = study_value(study, event);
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
    study_close(study);
    return result;
}

static json_t *peak_of(const struct study *study, const char *name)
{
    double per_node;
    return json_figure(constant_find(&study->constants[0], name, &per_node)
                           ? per_node * (double)study->summary->nodes.count
                           : NAN);
}

/* Each finding gets the id of its region on the page. */
static json_t *launch_with_links(struct study *study)
{
    json_t *launch = launch_to_json(study);
    struct findings findings;
    findings_collect(study, &findings);
    for (size_t i = 0; i < findings.count; i++)
        json_object_set_new(json_array_get(json_object_get(launch, "findings"), i), "id",
                            json_integer((json_int_t)findings.items[i].region));
    findings_clear(&findings);
    return launch;
}

static json_t *gather(struct study *study)
{
    struct page_data data = {.study = study, .notes = json_array()};
    choose_contents(&data);
    json_t *quantities = json_array(), *events = json_array();
    for (size_t q = 0; q < data.quantities.count; q++)
        json_array_append_new(
            quantities, quantity_to_json(study, &study->quantities[data.quantities.items[q]]));
    for (size_t i = 0; i < study->quantity_count; i++)
        if (study->quantities[i].event && index_set_has(&data.quantities, i))
            json_array_append_new(events, json_text(study->quantities[i].name));
    /* Threads differ in their work, not in a team's elapsed time, so the map starts with that. */
    struct index_set mapped = {0};
    json_t *mapped_quantities = json_array();
    *APPEND(study->quantities, study->quantity_count) =
        (struct quantity){.name = "work_time", .unit = "s", .measure = MEASURE_MAX_WORK_TIME};
    if (!isnan(study->whole.tally->measures[MEASURE_TIME]))
        index_set_add(&mapped, study->quantity_count - 1);
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t q = 0; q < data.quantities.count; q++)
            if ((study->quantities[data.quantities.items[q]].event != NULL) == pass &&
                study->quantities[data.quantities.items[q]].measure != MEASURE_THREAD_TIME)
                index_set_add(&mapped, data.quantities.items[q]);
    for (size_t q = 0; q < mapped.count; q++)
        json_array_append_new(mapped_quantities,
                              quantity_to_json(study, &study->quantities[mapped.items[q]]));
    json_t *heat = heat_map_to_json(study, &data.regions, &mapped);
    json_object_set_new(heat, "quantities", mapped_quantities);
    study->quantity_count--;
    json_t *root = json_pack(
        "{so so so so sI so so so so so so}", "launch", launch_with_links(study), "quantities",
        quantities, "events", events, "regions", regions_to_json(&data), "regionCount",
        (json_int_t)data.regions.count, "notes", data.notes, "tree", tree_to_json(&data), "heat",
        heat, "hot", hot_lines_to_json(study), "peakBandwidth", peak_of(study, "peak_bandwidth"),
        "peakFlops", peak_of(study, "peak_flops"));
    dict_clear(&data.note_index);
    free(mapped.items);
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

void write_html(FILE *stream, struct study *study)
{
    json_t *data = gather(study);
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
