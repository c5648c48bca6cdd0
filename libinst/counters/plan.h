/* What this machine will count, and in which sets. */
#ifndef INST_COUNTERS_PLAN_H
#define INST_COUNTERS_PLAN_H

#include "counters/probe.h"

enum { MAX_EVENTS = 512 };

struct planned_event {
    char *name, *respelled;
    char *cause; /* NULL if it is counted */
    struct event_code code;
    enum countable countable;
};

/* Events that are counted at once. */
struct plan_set {
    const struct backend *backend;
    size_t count, descriptors;
    size_t events[MAX_SET_EVENTS]; /* positions in the plan */
    const struct event_code *codes[MAX_SET_EVENTS];
    size_t anchor; /* a position in this set, or NO_INDEX */
};

struct plan {
    char *arch;
    struct planned_event *events;
    size_t event_count;
    struct plan_set *groups; /* one is counted at a time */
    size_t group_count;
    struct plan_set beside; /* what cannot join a group, always counted */
    bool is_timed;          /* meters keep the sets' times too */
    struct strings samples; /* what the analyses want sampled */
};

void plan_destroy(struct plan *plan);
bool plan_counts_in_hardware(const struct plan *plan);
bool plan_set_has(const struct plan_set *set, size_t event);

#endif
