/* Turns a cell's sums into its best count of each event. Safe in a signal handler. */
#ifndef INST_RUNTIME_ESTIMATE_H
#define INST_RUNTIME_ESTIMATE_H

#include "runtime/thread.h"

/* Work is measured by the meter's basis: the anchor event or time. */
struct event_estimate {
    double count, variance;
    double known;   /* the work that `count` accounts for */
    double covered; /* the work during which the event was really counted */
};

/* A path's counts, built up from its children and then its own cell. */
struct estimate {
    double work;
    uint32_t flags;
    double *raw; /* per entry of the meter's totals, before scaling for rotation */
    struct event_estimate *events;
};

size_t estimate_size(void);
/* Lays an estimate over estimate_size() zeroed bytes. */
void estimate_place(struct estimate *estimate, void *memory);
/* Adds what the cell and its late tasks counted beyond the children added so far. */
void estimate_add_cell(struct estimate *estimate, const struct slot *slot, const struct cell *cell,
                       int64_t now);
/* `parent_counts` says whether this thread's counters cover the parent as well. */
void estimate_add_child(struct estimate *parent, const struct estimate *child, bool parent_counts);
uint32_t estimate_flags(const struct estimate *estimate);
struct count_record estimate_result(const struct estimate *estimate, size_t event);

#endif
