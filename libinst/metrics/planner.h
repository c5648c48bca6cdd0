/* Packs events into as few groups as can each be counted at once. */
#ifndef INST_METRICS_PLANNER_H
#define INST_METRICS_PLANNER_H

#include "metrics/selection.h"

/* Whether these candidates of the selection can be counted at the same time. */
typedef bool (*group_test)(void *context, const struct index_set *events);

struct grouping {
    struct index_set *groups;
    size_t count;
    size_t anchor; /* the event in every group by which the others are scaled, or NO_INDEX */
};

/* Groups the chosen hardware events. */
void grouping_plan(struct grouping *grouping, struct selection *selection, group_test fits,
                   void *context);
void grouping_clear(struct grouping *grouping);
/* A group_test by the architecture's stated counters; its context is the selection. */
bool fits_on_paper(void *selection, const struct index_set *events);

#endif
