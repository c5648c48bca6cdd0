#include "planning/planning.h"

#include "counters/components.h"
#include "metrics/planner.h"

#include <stdlib.h>

/* Probe results, in the order of the selection's candidates. */
struct trials {
    struct probe_result *results;
    size_t count;
    struct index_set software; /* joins every group */
    struct index_set beside;
    const struct backend *beside_backend;
};

static enum countable try_event(void *context, const char *respelled)
{
    struct trials *trials = context;
    struct probe_result *result = APPEND(trials->results, trials->count);
    probe_event(respelled, result);
    return result->countable;
}

/* PAPI if it can name all the events, or else the kernel. NULL if neither can. */
static const struct backend *backend_for(const struct event_code *const *codes, size_t count)
{
    bool papi_can = true, kernel_can = true;
    for (size_t i = 0; i < count; i++) {
        papi_can &= codes[i]->has_papi;
        kernel_can &= codes[i]->has_kernel && !codes[i]->is_preset;
    }
    return papi_can ? probe_main_backend() : kernel_can ? &kernel_backend : NULL;
}

/* A NULL `backend` is chosen for the events. */
static bool try_events(const struct trials *trials, const struct backend *backend,
                       const struct index_set *first, const struct index_set *second)
{
    const struct event_code *codes[MAX_SET_EVENTS];
    const size_t count = first->count + second->count;
    if (count > MAX_SET_EVENTS)
        return false;
    for (size_t i = 0; i < count; i++)
        codes[i] =
            &trials->results[i < first->count ? first->items[i] : second->items[i - first->count]]
                 .code;
    backend = backend ? backend : backend_for(codes, count);
    return backend && probe_set(backend, codes, count);
}

static bool try_group(void *context, const struct index_set *events)
{
    const struct trials *trials = context;
    return try_events(trials, NULL, events, &trials->software);
}

static bool is_counted_by_threads(const struct candidate *candidate,
                                  const struct probe_result *result)
{
    return candidate->chosen && !result->cause &&
           (!result->code.node_wide || result->code.component);
}

/* What is not the cores' goes beside the groups. So does what PAPI cannot name, unless it is a
 * hardware event and no preset ties the groups to PAPI. */
static bool goes_beside(const struct probe_result *result, bool has_preset)
{
    return result->code.off_core ||
           (result->backend != probe_main_backend() && (has_preset || result->code.software));
}

/* The events beside start first, so that the groups are tried with the counters that are really
 * left. */
static void set_aside(struct trials *trials, struct selection *selection,
                      struct counter_set *running)
{
    const struct event_code *codes[MAX_SET_EVENTS];
    bool has_preset = false;
    trials->beside_backend = &kernel_backend;
    for (size_t i = 0; i < selection->count; i++) {
        if (!is_counted_by_threads(&selection->candidates[i], &trials->results[i]))
            continue;
        has_preset |= trials->results[i].code.is_preset;
        if (trials->results[i].code.component)
            trials->beside_backend = &component_backend;
    }
    for (size_t i = 0; i < selection->count; i++) {
        const struct probe_result *result = &trials->results[i];
        if (!is_counted_by_threads(&selection->candidates[i], result))
            continue;
        if (!goes_beside(result, has_preset && trials->beside_backend == &kernel_backend)) {
            if (result->code.software && trials->software.count < MAX_SET_EVENTS / 2)
                index_set_add(&trials->software, i);
            continue;
        }
        selection->candidates[i].countable = COUNTABLE_SOFTWARE;
        if (try_events(trials, trials->beside_backend, &trials->beside,
                       &(struct index_set){&i, 1})) {
            codes[trials->beside.count] = &result->code;
            index_set_add(&trials->beside, i);
        }
    }
    *running = (struct counter_set){0};
    if (trials->beside.count && trials->beside_backend->open(running, codes, trials->beside.count))
        trials->beside_backend->start(running);
}

static void fill_set(struct plan *plan, struct plan_set *set, const struct index_set *events,
                     const size_t *positions, size_t anchor)
{
    for (size_t i = 0; i < events->count; i++) {
        const size_t position = positions[events->items[i]];
        if (events->items[i] == anchor)
            set->anchor = set->count;
        set->events[set->count] = position;
        set->codes[set->count++] = &plan->events[position].code;
        set->descriptors += plan->events[position].code.descriptors;
    }
}

/* PAPI opens a set afresh whenever it takes another's place, which costs ten times the kernel's own
 * stop and start. So groups that take turns go to the kernel where they can. */
static void prefer_kernel(struct plan_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (!set->codes[i]->has_kernel || set->codes[i]->is_preset)
            return;
    set->backend = &kernel_backend;
}

static void explain_left_out(struct plan *plan)
{
    for (size_t e = 0; e < plan->event_count; e++) {
        struct planned_event *event = &plan->events[e];
        bool placed = event->cause || (event->code.node_wide && !event->code.component) ||
                      plan_set_has(&plan->beside, e);
        for (size_t g = 0; !placed && g < plan->group_count; g++)
            placed = plan_set_has(&plan->groups[g], e);
        if (!placed) {
            event->cause =
                must_strdup("never scheduled: no counter is left for it beside the other "
                            "events; count it in another run and use inst merge --join");
            event->countable = COUNTABLE_NOT;
        }
    }
}

static void fill_plan(struct plan *plan, const struct selection *selection,
                      const struct trials *trials, const struct grouping *grouping)
{
    size_t *positions = must_alloc(selection->count, sizeof *positions);
    for (size_t i = 0; i < selection->count; i++) {
        const struct candidate *candidate = &selection->candidates[i];
        const struct probe_result *result = &trials->results[i];
        positions[i] = plan->event_count;
        if (candidate->chosen)
            *APPEND(plan->events, plan->event_count) = (struct planned_event){
                must_strdup(candidate->name), must_strdup(candidate->respelled),
                result->cause ? must_strdup(result->cause) : NULL, result->code, result->countable};
    }
    for (size_t g = 0; g < grouping->count || (g == 0 && trials->software.count); g++) {
        struct plan_set *set = APPEND(plan->groups, plan->group_count);
        *set = (struct plan_set){.anchor = NO_INDEX};
        if (g < grouping->count)
            fill_set(plan, set, &grouping->groups[g], positions, grouping->anchor);
        fill_set(plan, set, &trials->software, positions, NO_INDEX);
        set->backend = backend_for(set->codes, set->count);
        if (grouping->count > 1)
            prefer_kernel(set);
    }
    plan->beside = (struct plan_set){.backend = trials->beside_backend, .anchor = NO_INDEX};
    fill_set(plan, &plan->beside, &trials->beside, positions, NO_INDEX);
    free(positions);
    explain_left_out(plan);
}

static void limit_events(struct trials *trials, const struct selection *selection)
{
    for (size_t i = 0, counted = 0; i < selection->count; i++) {
        if (selection->candidates[i].chosen && !trials->results[i].cause &&
            ++counted > MAX_EVENTS) {
            trials->results[i].cause = must_format(
                "a run counts at most %d events; use several and inst merge --join", MAX_EVENTS);
            trials->results[i].countable = selection->candidates[i].countable = COUNTABLE_NOT;
        }
    }
}

struct plan *plan_create(const struct definitions *definitions, const struct request *request,
                         const struct view *view)
{
    struct plan *plan = must_alloc(1, sizeof *plan);
    plan->arch = must_strdup(plan_arch(definitions));
    struct trials trials = {0};
    struct selection *selection =
        selection_create(definitions, plan->arch, &request->constants, try_event, &trials);
    selection_choose(selection, request, view);
    limit_events(&trials, selection);
    struct counter_set running;
    set_aside(&trials, selection, &running);
    struct grouping grouping;
    grouping_plan(&grouping, selection, try_group, &trials);
    if (running.count)
        trials.beside_backend->stop(&running);
    trials.beside_backend->close(&running);
    fill_plan(plan, selection, &trials, &grouping);
    for (size_t i = 0; i < selection->samples.count; i++)
        strings_add(&plan->samples, selection->samples.items[i]);
    grouping_clear(&grouping);
    selection_destroy(selection);
    for (size_t i = 0; i < trials.count; i++)
        free(trials.results[i].cause);
    free(trials.results);
    free(trials.software.items);
    free(trials.beside.items);
    return plan;
}
