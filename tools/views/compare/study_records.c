#include "tools/views/compare/study_records.h"

#include "tools/query/keys.h"
#include "tools/views/records.h"

#include <math.h>
#include <stdlib.h>

/* Of a place in the study. The path is the newest run's, and the position that among `launches`. */
static json_t *place_to_json(const struct comparison *comparison, const struct strings *paths,
                             size_t run, size_t region)
{
    return json_pack("{so sI so so}", "run", json_text(comparison->runs[run].name), "position",
                     (json_int_t)run, "path", json_text(paths->items[region]), "region",
                     json_text(comparison->tree.items[region].name));
}

static void add_entry(json_t *array, json_t *place, json_t *numbers)
{
    json_object_update_new(place, numbers);
    json_array_append_new(array, place);
}

static json_t *study_to_json(const struct study *study)
{
    static const char *const outcomes[] = {"passed", "regressed", "unchecked"};
    const struct comparison *comparison = study->comparison;
    struct strings paths = {0};
    keys_paths(&comparison->tree, &paths);
    json_t *stalls = json_array(), *steps = json_array(), *verdicts = json_array();
    for (size_t i = 0; study->scaling && i < study->scaling->stall_count; i++) {
        const struct stall *stall = &study->scaling->stalls[i];
        add_entry(stalls, place_to_json(comparison, &paths, stall->run, stall->region),
                  json_pack("{so so}", "time", json_figure(stall->time), "ideal",
                            json_figure(stall->ideal)));
    }
    for (size_t i = 0; study->history && i < study->history->step_count; i++) {
        const struct step *step = &study->history->steps[i];
        add_entry(steps, place_to_json(comparison, &paths, step->run, step->region),
                  json_pack("{so so sb}", "before", json_figure(step->before), "after",
                            json_figure(step->after), "inherited", step->is_inherited));
    }
    for (size_t i = 0; i < study->gate.count; i++) {
        const struct verdict *verdict = &study->gate.verdicts[i];
        add_entry(verdicts, place_to_json(comparison, &paths, comparison->last, verdict->region),
                  json_pack("{so ss so so so sI so}", "name",
                            json_text(comparison->request.limits[verdict->limit].name), "outcome",
                            outcomes[verdict->outcome], "value", json_figure(verdict->value),
                            "mean", json_figure(verdict->mean), "ceiling",
                            json_figure(verdict->ceiling), "earlier_runs",
                            (json_int_t)verdict->earlier, "text", json_text(verdict->text)));
    }
    strings_clear(&paths);
    return json_pack("{ss so so so so so so}", "kind",
                     study->history                ? "history"
                     : comparison->request.is_weak ? "weak"
                                                   : "strong",
                     "method", json_text(study->method), "notes", texts_to_json(&comparison->notes),
                     "findings", texts_to_json(&study->conclusions), "stops_scaling", stalls,
                     "changes", steps, "verdicts", verdicts);
}

void study_records_begin(struct record_writer *writer, FILE *stream, bool is_json,
                         const struct study *study)
{
    writer_begin(writer, stream, is_json, WITH(RUN));
    writer->comparison = is_json ? study_to_json(study) : NULL;
}

struct addition {
    const struct scaling *scaling;
    size_t run;
    struct query *query;
};

static struct added_value ratio_value(const char *name, const char *unit, struct reading reading,
                                      const char *absence)
{
    struct value value = isnan(reading.number) ? value_unavailable(NOTE_CAUSE, absence)
                                               : value_exact(reading.number);
    value.quality = reading.quality;
    if (reading.is_doubtful)
        value_note(&value, NOTE_DOUBT, "doubtful, as this run's or the base's useful time is");
    return (struct added_value){{.name = name, .unit = unit}, value};
}

static size_t add_scaling(void *context, size_t key, struct added_value values[MOST_ADDED_VALUES])
{
    const struct addition *addition = context;
    const struct scaling *scaling = addition->scaling;
    const struct compared_run *runs = scaling->comparison->runs;
    const size_t run = addition->run, region = runs[run].regions[key];
    const char *absence = key || runs_have_one_program(&runs[run], &runs[scaling->base])
                              ? "this run or the base run has no time here"
                              : "the base run is of a different program";
    size_t count = 0;
    values[count++] =
        ratio_value(SPEED_UP, "", scaling_speed_up(scaling, run, region, KEPT_TIME), absence);
    values[count++] = ratio_value(SCALING_EFFICIENCY, "relative",
                                  scaling_efficiency(scaling, run, region, KEPT_TIME), absence);
    if (key)
        return count;
    values[count++] =
        ratio_value(COMPUTATION_SCALING, "relative", scaling_of_computation(scaling, run), absence);
    for (size_t i = 0; i < POP_FACTORS; i++) {
        struct error ignored;
        struct query *query = addition->query;
        const struct metric *metric =
            metric_find(query_definitions(query), pop_factors[i].name, &ignored);
        if (metric && !view_has(query_outline(query), metric))
            values[count++] = (struct added_value){quantity_of_metric(metric),
                                                   query_metric(query, query_rows(query), metric)};
    }
    return count;
}

bool study_records_add(struct record_writer *writer, const struct study *study, size_t run,
                       struct query *query, struct error *error)
{
    _Static_assert(3 + POP_FACTORS <= MOST_ADDED_VALUES, "add_scaling() needs the room");
    const struct compared_run *compared = &study->comparison->runs[run];
    if (query_keys(query)->count != compared->key_count)
        return fail(error, "%s changed while it was read; is it still running?", compared->name);
    struct addition addition = {study->scaling, run, query};
    write_run_records(
        writer, query,
        &(struct run_records){compared->name, study->scaling ? add_scaling : NULL, &addition});
    return true;
}
