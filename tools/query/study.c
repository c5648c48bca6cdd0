/* Setting a study up. */
#include "tools/query/study.h"

#include "support/names.h"
#include "tools/definitions/files.h"
#include "tools/doctor/calibration.h"
#include "tools/views/records.h"

#include <stdlib.h>
#include <string.h>

static void add_all(struct strings *into, const struct strings *from)
{
    for (size_t i = 0; i < from->count; i++)
        strings_add(into, from->items[i]);
}

static void choose_request(struct study *study)
{
    const struct request *given = &study->options->request;
    char *const *facts = study->summary->facts;
    add_all(&study->request.analyses, &given->analyses);
    add_all(&study->request.metrics, &given->metrics);
    add_all(&study->request.events, &given->events);
    if (!request_is_empty(given))
        return;
    strings_split(&study->request.analyses, facts[FACT_ANALYSES], ",");
    strings_split(&study->request.metrics, facts[FACT_METRICS], ",");
    strings_split_events(&study->request.events, facts[FACT_EVENTS]);
}

/* A later setting wins: the calibration, the run's own, then the command line's. */
static void set_models(struct study *study)
{
    const struct summary *summary = study->summary;
    study->models = must_alloc(summary->model_count, sizeof *study->models);
    study->constants = must_alloc(summary->model_count, sizeof *study->constants);
    for (size_t i = 0; i < summary->model_count; i++) {
        calibration_add_constants(summary->models[i].processor, &study->constants[i]);
        strings_split(&study->constants[i], summary->models[i].constants, ",");
        add_all(&study->constants[i], &study->options->request.constants);
        study->models[i] = (struct model){summary->models[i].arch, &study->constants[i]};
    }
}

static bool is_partial(const struct study *study)
{
    const struct summary *summary = study->summary;
    for (size_t i = 0; i < summary->member_count; i++)
        if (summary->members[i].record.ending != ENDING_EXIT)
            return true;
    return study->inputs->problems.count ||
           (int64_t)summary->member_count < summary->expected_ranks;
}

/* Drops the optional metrics that were not counted, and then the headings left with nothing. */
static void trim_view(struct study *study)
{
    struct view *view = &study->view;
    size_t first_kept = view->count;
    study_set_row(study, study->whole);
    for (size_t i = view->count; i-- > 0;) {
        const struct view_line line = view->lines[i];
        bool keep = first_kept < view->count && view->lines[first_kept].depth > line.depth;
        if (line.metric) {
            const struct value value = study_metric(study, line.metric);
            const uint32_t excuses = TAG_OPTIONAL | TAG_WITHOUT_PMU |
                                     (value.note_kind == NOTE_NOT_COLLECTED ? TAG_SAMPLED : 0);
            keep = value.quality != QUALITY_UNAVAILABLE || !(line.tags & excuses);
        }
        if (keep)
            view->lines[--first_kept] = line;
    }
    view->count -= first_kept;
    if (view->count)
        memmove(view->lines, view->lines + first_kept, view->count * sizeof *view->lines);
}

static bool is_listed(const struct study *study, size_t column)
{
    for (size_t i = study->definitions->events.count; i < study->event_count; i++)
        if (index_set_has(&study->events[i].columns, column))
            return true;
    return false;
}

static void add_event(struct study *study, const char *name, bool was_requested)
{
    for (size_t i = 0; i < study->quantity_count; i++)
        if (study->quantities[i].event && strcmp(study->quantities[i].name, name) == 0)
            return;
    struct event_binding *binding = &study->events[study->event_count++];
    study_bind_event(study, binding, name);
    *APPEND(study->quantities, study->quantity_count) =
        (struct quantity){binding->name, binding->unit, MEASURE_COUNT,
                          binding,       NULL,          TAG_SUMMARY | TAG_GRID | TAG_SRCASM,
                          was_requested};
}

static void add_measure(struct study *study, enum measure measure)
{
    *APPEND(study->quantities, study->quantity_count) = (struct quantity){
        .name = measures[measure].name, .unit = measures[measure].unit, .measure = measure};
}

static void list_quantities(struct study *study)
{
    const struct summary *summary = study->summary;
    add_measure(study, MEASURE_CALLS);
    add_measure(study, MEASURE_TIME);
    add_measure(study, MEASURE_THREAD_TIME);
    add_measure(study, MEASURE_WAIT_TIME);
    for (size_t i = 0; i < summary->declared_count; i++)
        if (summary->declared[i].listed)
            *APPEND(study->quantities, study->quantity_count) =
                (struct quantity){.name = summary->declared[i].name,
                                  .unit = summary->declared[i].unit,
                                  .measure = MEASURE_DECLARED};
    add_measure(study, MEASURE_OVERHEAD_TIME);
    for (size_t i = 0; i < study->request.events.count; i++)
        add_event(study, study->request.events.items[i], true);
    for (size_t i = 0; i < summary->column_count; i++)
        if (summary->columns[i].event.name[0] && !is_listed(study, i))
            add_event(study, summary->columns[i].event.name, false);
    for (const struct view_line *line = study->view.lines;
         line < study->view.lines + study->view.count; line++)
        if (line->metric)
            *APPEND(study->quantities, study->quantity_count) =
                (struct quantity){line->metric->naming.name,
                                  line->metric->unit ? line->metric->unit : "",
                                  MEASURE_COUNT,
                                  NULL,
                                  line->metric,
                                  line->tags,
                                  true};
}

struct study *study_of(struct summary *summary, struct inputs *inputs, size_t launch,
                       const struct options *options, struct error *error)
{
    struct study *study = must_alloc(1, sizeof *study);
    *study =
        (struct study){.inputs = inputs, .launch = launch, .options = options, .summary = summary};
    study->definitions = definitions_for_run(summary, &options->defs, error);
    choose_request(study);
    /* A name that the run itself did not know was reported then, and is in its notes. */
    if (!study->definitions || (!view_build(&study->view, study->definitions, &study->request,
                                            summary->models[0].arch, error) &&
                                !request_is_empty(&options->request))) {
        study_close(study);
        return NULL;
    }
    study->is_partial = is_partial(study);
    study->event_count = study->definitions->events.count;
    study->events =
        must_alloc(study->event_count + study->request.events.count + summary->column_count,
                   sizeof *study->events);
    set_models(study);
    study_connect(study);
    trim_view(study);
    list_quantities(study);
    return study;
}

struct study *study_open(struct inputs *inputs, size_t launch, const struct options *options,
                         enum status *status, struct error *error)
{
    struct summary *summary = inputs_summary(inputs, launch);
    *status = summary ? STATUS_USAGE : STATUS_FAILED;
    if (summary)
        return study_of(summary, inputs, launch, options, error);
    fail(error, "%s",
         inputs->problems.count ? inputs->problems.items[inputs->problems.count - 1]
                                : "the launch has no results");
    return NULL;
}

void study_close(struct study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->event_count; i++) {
        free(study->events[i].name);
        free(study->events[i].not_collected);
        free(study->events[i].columns.items);
    }
    for (size_t i = 0; study->constants && i < study->summary->model_count; i++)
        strings_clear(&study->constants[i]);
    evaluator_destroy(study->evaluator);
    view_clear(&study->view);
    request_clear(&study->request);
    strings_clear(&study->column_keys);
    strings_clear(&study->notes);
    definitions_destroy(study->definitions);
    summary_destroy(study->summary);
    free(study->quantities);
    free(study->events);
    free(study->constants);
    free(study->models);
    free(study);
}

size_t study_pick_launch(const struct inputs *inputs, const struct options *options,
                         struct error *error)
{
    size_t chosen = NO_INDEX, candidates = 0;
    for (size_t i = 0; i < inputs->launch_count; i++) {
        if (options->launch ? strcmp(inputs->launches[i].id, options->launch) == 0
                            : !inputs->launches[i].is_side_process) {
            chosen = i;
            candidates++;
        }
    }
    if (chosen == NO_INDEX)
        fail(error, "there is no launch %s; inst merge lists them",
             options->launch ? options->launch : "");
    if (candidates > 1)
        complain(STATUS_DONE, "there are %zu launches; taking the newest, %s", candidates,
                 inputs->launches[chosen].id);
    return chosen;
}

const struct quantity *study_find_quantity(const struct study *study, const char *name)
{
    struct error ignored;
    const struct metric *metric = metric_find(study->definitions, name, &ignored);
    for (size_t i = 0; i < study->quantity_count; i++)
        if (strcmp(study->quantities[i].name, name) == 0)
            return &study->quantities[i];
    for (size_t i = 0; i < study->quantity_count; i++)
        if (names_match(study->quantities[i].name, name) ||
            (metric && study->quantities[i].metric == metric))
            return &study->quantities[i];
    return NULL;
}

struct index_set *children_of(const struct regions *regions)
{
    struct index_set *children = must_alloc(regions->count, sizeof *children);
    for (size_t i = 1; i < regions->count; i++) {
        struct index_set *siblings = &children[regions->items[i].parent];
        *APPEND(siblings->items, siblings->count) = i;
    }
    return children;
}

void children_free(struct index_set *children, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(children[i].items);
    free(children);
}

bool *regions_matching(const struct regions *regions, const char *pattern)
{
    bool *matches = must_alloc(regions->count, sizeof *matches), is_exact = false;
    struct strings paths = {0};
    if (pattern)
        region_paths(regions, &paths);
    /* The program's name is often part of its files' names, and must not let everything in. */
    for (size_t i = 1; pattern && i < regions->count; i++) {
        matches[i] =
            strcmp(pattern, regions->items[i].name) == 0 || strcmp(pattern, paths.items[i]) == 0;
        is_exact |= matches[i];
    }
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        matches[i] |=
            !pattern || (i && (matches[region->parent] ||
                               (!is_exact && pattern_matches(pattern, region->name, true))));
    }
    strings_clear(&paths);
    return matches;
}

bool study_has_wanted_region(const struct study *study, struct error *error)
{
    const struct regions *regions = &study->summary->regions;
    bool *matches = regions_matching(regions, study->options->region);
    struct strings names = {0};
    const bool found = memchr(matches, true, regions->count) != NULL;
    for (size_t i = 1; !found && i < regions->count; i++)
        strings_add(&names, regions->items[i].name);
    if (!found) {
        fail(error, "no region within the program matches '%s'", study->options->region);
        suggest_names(error, study->options->region, &names);
    }
    strings_clear(&names);
    free(matches);
    return found;
}
