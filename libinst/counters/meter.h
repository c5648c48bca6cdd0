/* One thread's counters, seen as totals that only grow while groups take turns. */
#ifndef INST_COUNTERS_METER_H
#define INST_COUNTERS_METER_H

#include "counters/plan.h"

enum meter_state { METER_COUNTING, METER_NO_DESCRIPTORS, METER_UNSCHEDULED, METER_CLOSED };

struct meter_set {
    const struct plan_set *plan;
    struct counter_set handles;
    bool open, running;
    long long last[MAX_SET_EVENTS];
};

struct meter {
    const struct plan *plan;
    enum meter_state state;
    size_t group;
    struct meter_set *current, beside;
    struct meter_set groups[];
};

/* Totals have an entry per event of the plan and then, if groups rotate, one per group that grows
 * with the work done during that group's turns: with its anchor event, or else with time. */
size_t meter_width(const struct plan *plan);
/* Whether this entry of the totals is counted during the group's turns. */
bool meter_total_grows(const struct plan *plan, size_t group, size_t entry);
size_t meter_size(const struct plan *plan);

/* `meter` is meter_size() bytes. These calls are for the owning thread. */
void meter_open(struct meter *meter, const struct plan *plan, size_t first_group);
/* Adds what was counted since the last call, which was `ticks` ago; NULL `totals` drops it.
 * False, for good, once the counters fail. It changes errno, and is a cancellation point. */
bool meter_advance(struct meter *meter, _Atomic uint64_t *totals, uint64_t ticks);
/* Call meter_advance() first. */
void meter_switch(struct meter *meter, size_t group);
void meter_close(struct meter *meter);

#endif
