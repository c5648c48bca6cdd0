/* inst plan */
#include "counters/catalog.h"
#include "metrics/planner.h"
#include "planning/planning.h"
#include "support/raw_event.h"
#include "tools/commands/target.h"
#include "tools/views/format.h"

#include <stdlib.h>
#include <string.h>

static void print_event(const char *name, const char *respelled)
{
    struct raw_event raw;
    const size_t shown =
        raw_event_parse(respelled, &raw) ? strcspn(respelled, " ") : strlen(respelled);
    char *line = strcmp(name, respelled) == 0
                     ? must_strdup(name)
                     : must_format("%s  (%.*s)", name, (int)shown, respelled);
    char *safe = printable(line);
    printf("  %s\n", safe);
    free(safe);
    free(line);
}

static void print_candidates(const struct selection *selection, enum countable kind,
                             const char *heading)
{
    for (size_t i = 0; i < selection->count; i++) {
        const struct candidate *candidate = &selection->candidates[i];
        if (!candidate->chosen || candidate->countable != kind)
            continue;
        printf("%s", heading);
        heading = "";
        print_event(candidate->name, candidate->respelled);
    }
}

static void print_metrics(struct selection *selection, const struct view *view)
{
    const struct page page = page_for(stdout);
    const char *heading = "Unavailable metrics:\n";
    for (size_t i = 0; i < view->count; i++) {
        const struct view_line *line = &view->lines[i];
        char *reason = line->metric && !(line->tags & TAG_OPTIONAL)
                           ? explain_need(selection, selection_need(selection, line->metric))
                           : NULL;
        if (reason) {
            printf("%s", heading);
            heading = "";
            print_wrapped(&page, 2, 4, "%s: %s", line->metric->naming.name, reason);
        }
        free(reason);
    }
}

static bool knows_every_event(const struct selection *selection)
{
    struct event_code code;
    for (size_t i = 0; i < selection->count; i++) {
        const struct candidate *candidate = &selection->candidates[i];
        if (candidate->chosen && candidate->countable == COUNTABLE_HARDWARE &&
            !catalog_resolve(candidate->respelled, &code))
            return false;
    }
    return true;
}

static void plan_on_paper(struct target *target, const struct request *request,
                          const struct view *view)
{
    struct selection *selection = selection_create(target->definitions, target->arch,
                                                   &target->constants, target_has_event, target);
    struct grouping grouping;
    selection_choose(selection, request, view);
    grouping_plan(&grouping, selection, fits_on_paper, selection);
    printf("Plan for %s, by its stated counters%s\n", target->arch,
           target->is_checked || knows_every_event(selection)
               ? ""
               : "; libpfm here cannot check its event names");
    for (size_t g = 0; g < grouping.count; g++) {
        printf("Group %zu of %zu:\n", g + 1, grouping.count);
        for (size_t i = 0; i < grouping.groups[g].count; i++)
            print_event(selection->candidates[grouping.groups[g].items[i]].name,
                        selection->candidates[grouping.groups[g].items[i]].respelled);
    }
    print_candidates(selection, COUNTABLE_SOFTWARE, "Always counted:\n");
    print_candidates(selection, COUNTABLE_NODE_WIDE, "Once per socket, where permitted:\n");
    print_candidates(selection, COUNTABLE_NOT, "Not on this model:\n");
    for (size_t i = 0; i < selection->samples.count; i++)
        printf("Sampled: %s\n", selection->samples.items[i]);
    print_metrics(selection, view);
    grouping_clear(&grouping);
    selection_destroy(selection);
}

static void print_set(const struct plan *plan, const struct plan_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        print_event(plan->events[set->events[i]].name, plan->events[set->events[i]].respelled);
}

static void plan_on_hardware(struct target *target, const struct request *request,
                             const struct view *view)
{
    const struct page page = page_for(stdout);
    struct sampled_events sampling;
    struct plan *plan = plan_with_sampling(target->definitions, request, view, &sampling);
    sampled_events_clear(&sampling);
    printf("Plan for this machine (%s), as tried on its counters\n", plan->arch);
    for (size_t g = 0; g < plan->group_count; g++) {
        printf("Group %zu of %zu:\n", g + 1, plan->group_count);
        print_set(plan, &plan->groups[g]);
    }
    printf("%s", plan->beside.count ? "Always counted:\n" : "");
    print_set(plan, &plan->beside);
    for (size_t i = 0; i < plan->event_count; i++) {
        const struct planned_event *event = &plan->events[i];
        if (event->countable == COUNTABLE_NODE_WIDE)
            print_wrapped(&page, 0, 2, "Once per socket: %s", event->name);
        if (starts_with(event->name, "sde" COMPONENT_MARK))
            print_wrapped(&page, 0, 2, "Counted if the program defines it: %s", event->name);
        else if (event->cause)
            print_wrapped(&page, 0, 2, "Cannot count %s: %s", event->name, event->cause);
    }
    for (size_t i = 0; i < plan->samples.count; i++)
        printf("Sampled: %s\n", plan->samples.items[i]);
    struct selection *selection = selection_create(target->definitions, target->arch,
                                                   &target->constants, target_has_event, target);
    print_metrics(selection, view);
    selection_destroy(selection);
    plan_destroy(plan);
}

enum status plan_command(const struct options *options)
{
    struct target target;
    struct error error;
    struct view view = {0};
    bool ok = target_open(&target, options, &error) &&
              view_build(&view, target.definitions, &options->request, target.arch, &error) &&
              view_fits(&view, target.definitions, target.arch, &error);
    for (size_t i = 0; ok && target.is_checked && i < options->request.events.count; i++)
        ok = check_event_name(target.definitions, target.arch, options->request.events.items[i],
                              false, &error);
    struct request request = options->request;
    request.constants = target.constants;
    if (ok)
        (target.is_named ? plan_on_paper : plan_on_hardware)(&target, &request, &view);
    view_clear(&view);
    target_close(&target);
    return ok ? STATUS_DONE : complain(STATUS_USAGE, "%s", error.text);
}
