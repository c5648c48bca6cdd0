#include "counters/plan.h"

#include <stdlib.h>

bool plan_set_has(const struct plan_set *set, size_t event)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->events[i] == event)
            return true;
    return false;
}

bool plan_counts_in_hardware(const struct plan *plan)
{
    for (size_t i = 0; i < plan->event_count; i++)
        if (plan->events[i].countable == COUNTABLE_HARDWARE)
            return true;
    return false;
}

void plan_destroy(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->event_count; i++) {
        free(plan->events[i].name);
        free(plan->events[i].respelled);
        free(plan->events[i].cause);
    }
    strings_clear(&plan->samples);
    free(plan->events);
    free(plan->groups);
    free(plan->arch);
    free(plan);
}
