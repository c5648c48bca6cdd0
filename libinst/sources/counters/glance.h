/* A look at another thread's counters, which need not meet a boundary for a long time, or ever. */
#ifndef INST_SOURCES_COUNTERS_GLANCE_H
#define INST_SOURCES_COUNTERS_GLANCE_H

#include "sources/counters/state.h"

struct glance {
    struct reader reader; /* its totals are the ones below */
    bool is_stale;        /* these events can be read only by the thread itself */
    uint64_t totals[MAX_EVENTS + METER_TIMES + 1];
};

/* Copies the thread's reader, and brings the copy up to date if its last read was before `since`.
 * False if the thread is not counting. Safe in a signal handler. */
bool glance_at(const struct thread *thread, int64_t since, struct glance *glance);

#endif
