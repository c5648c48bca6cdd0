/* The counters' part of the time axis: each event's total over all threads so far.
 *
 * Where groups take turns, each step of a total is the event's rate in its latest turns, times all
 * the work since the step before. */
#ifndef INST_SOURCES_COUNTERS_AXIS_H
#define INST_SOURCES_COUNTERS_AXIS_H

#include "sources/counters/state.h"

const struct table *counted_axis_start(void);
/* On the thread itself: before it changes groups, and as it ends. */
void counted_axis_end_turn(struct counting_thread *thread);
void counted_axis_end_thread(struct counting_thread *thread);
void counted_axis_read(double *values);

#endif
