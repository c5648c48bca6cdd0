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
    uint64_t shortfall[MAX_SET_EVENTS]; /* of `last` from the kernel's own count */
    struct group_times last_times;
};

struct meter {
    const struct plan *plan;
    enum meter_state state;
    size_t group;
    struct meter_set *direct; /* its only set, if counters/direct_read.h can read that */
    struct meter_set *current, beside;
    struct meter_set groups[];
};

/* A turn in which the anchor stood still must still show that it took place. */
enum { METER_ANCHOR_SCALE = 1024 };

/* The times counted and missed, of the groups together and of the set beside them. */
enum { METER_COUNTED, METER_MISSED, METER_SET_TIMES, METER_TIMES = 2 * METER_SET_TIMES };

/* Totals have an entry per event of the plan; then the times, if it is timed; and then, if groups
 * rotate, one that grows with the work done: with the anchor event, or else with time. */
size_t meter_width(const struct plan *plan);

static inline size_t meter_times_at(const struct plan *plan, bool of_beside)
{
    return plan->event_count + (of_beside ? METER_SET_TIMES : 0);
}

static inline size_t meter_work_at(const struct plan *plan)
{
    return plan->event_count + (plan->is_timed ? METER_TIMES : 0);
}

size_t meter_size(const struct plan *plan);

/* `meter` is meter_size() bytes. These calls are for the owning thread. */
void meter_open(struct meter *meter, const struct plan *plan, size_t first_group);
/* Adds what was counted since the last call, which was `ticks` ago; NULL `totals` drops it.
 * False, for good, once the counters fail. It changes errno, and is a cancellation point. */
bool meter_advance(struct meter *meter, uint64_t *totals, uint64_t ticks);
/* The same from another thread, which leaves the meter as it is. The caller must check that the
 * owner has not used it meanwhile. False if these events cannot be read that way. */
bool meter_peek(const struct meter *meter, uint64_t *totals, uint64_t ticks);
/* Call meter_advance() first. */
void meter_switch(struct meter *meter, size_t group);
void meter_close(struct meter *meter);

#endif
