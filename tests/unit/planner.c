/* Seeded property tests of how events are chosen and grouped. */
#include "metrics/planner.h"
#include "tests/unit/suites.h"

#include <CUnit/CUnit.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 300, MOST_METRICS = 12 };

static unsigned seed;

static size_t pick(size_t count)
{
    return (size_t)rand_r(&seed) % count;
}

/* A machine that lacks some events, and on which some others need the same counter. */
struct machine {
    size_t counters, lacking, clashing;
};

static enum countable probe(void *context, const char *name)
{
    const struct machine *machine = context;
    return starts_with(name, "perf::")             ? COUNTABLE_SOFTWARE
           : strlen(name) % 16 == machine->lacking ? COUNTABLE_NOT
                                                   : COUNTABLE_HARDWARE;
}

static bool fits(void *context, const struct index_set *events)
{
    const struct machine *machine = context;
    size_t clashes = 0;
    for (size_t i = 0; i < events->count; i++)
        clashes += events->items[i] % 8 == machine->clashing;
    return events->count <= machine->counters && clashes <= 1;
}

static bool is_in_one_group(const struct grouping *grouping, const struct index_set *events)
{
    for (size_t g = 0; g < grouping->count; g++) {
        size_t found = 0;
        for (size_t i = 0; i < events->count; i++)
            found += index_set_has(&grouping->groups[g], events->items[i]);
        if (found == events->count)
            return true;
    }
    return false;
}

static void check_grouping(struct selection *selection, struct machine *machine)
{
    struct grouping grouping;
    struct index_set wanted = {0};
    grouping_plan(&grouping, selection, fits, machine);
    for (size_t i = 0; i < selection->count; i++) {
        const bool is_wanted = selection->candidates[i].chosen &&
                               selection->candidates[i].countable == COUNTABLE_HARDWARE;
        CU_ASSERT(is_wanted == is_in_one_group(&grouping, &(struct index_set){&i, 1}));
        if (is_wanted)
            index_set_add(&wanted, i);
    }
    CU_ASSERT(!fits(machine, &wanted) || grouping.count == (wanted.count > 0));
    for (size_t g = 0; g < grouping.count; g++) {
        CU_ASSERT(fits(machine, &grouping.groups[g]));
        CU_ASSERT(grouping.anchor == NO_INDEX ||
                  index_set_has(&grouping.groups[g], grouping.anchor));
    }
    /* A ratio is exact only if its events were counted over the same stretches. */
    for (size_t b = 0; b < selection->bundle_count; b++) {
        struct index_set bundle = {0}, anchored = {0};
        for (size_t i = 0; i < selection->bundles[b].events.count; i++) {
            if (index_set_has(&wanted, selection->bundles[b].events.items[i])) {
                index_set_add(&bundle, selection->bundles[b].events.items[i]);
                index_set_add(&anchored, selection->bundles[b].events.items[i]);
            }
        }
        if (grouping.anchor != NO_INDEX)
            index_set_add(&anchored, grouping.anchor);
        CU_ASSERT(!bundle.count || !fits(machine, &anchored) ||
                  is_in_one_group(&grouping, &bundle));
        free(bundle.items);
        free(anchored.items);
    }
    free(wanted.items);
    grouping_clear(&grouping);
}

static void check_request(const struct definitions *definitions, const char *arch)
{
    struct machine machine = {1 + pick(8), pick(32), pick(16)};
    struct request request = {0};
    struct view view;
    struct error error;
    for (size_t count = 1 + pick(MOST_METRICS); count; count--)
        strings_add(&request.metrics,
                    definitions->metrics[pick(definitions->metric_count)].naming.id);
    CU_ASSERT(view_build(&view, definitions, &request, arch, &error));
    struct selection *selection =
        selection_create(definitions, arch, &request.constants, probe, &machine);
    selection_choose(selection, &request, &view);
    for (size_t line = 0; line < view.count; line++) {
        const struct need *need = selection_need(selection, view.lines[line].metric);
        CU_ASSERT(need->met || need->reason || need->missing.count);
        for (size_t i = 0; need->met && i < need->events.count; i++)
            CU_ASSERT(selection->candidates[need->events.items[i]].chosen);
    }
    check_grouping(selection, &machine);
    selection_destroy(selection);
    view_clear(&view);
    request_clear(&request);
}

static void groups_fit_and_hold_what_the_metrics_need(void)
{
    struct error error;
    struct definitions *definitions = definitions_create(&error);
    const bool ok = definitions && definitions_link(definitions, &error);
    CU_ASSERT(ok);
    seed = 3;
    for (size_t round = 0; ok && round < ROUNDS; round++)
        check_request(definitions,
                      definitions->architectures[pick(definitions->architecture_count)].naming.id);
    definitions_destroy(definitions);
}

void add_planner_tests(void)
{
    CU_ADD_TEST(CU_add_suite("planner", NULL, NULL), groups_fit_and_hold_what_the_metrics_need);
}
