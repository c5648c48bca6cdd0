/* The time axis: the sources' running totals and the regions' calls and times, by interval.
 *
 * An interval's width is a power of two, and it starts at a multiple of that by the calendar, so
 * that ranks can be matched later without a word between them. When the run outgrows its intervals,
 * neighbours are added up and the width doubles. The program's threads have no part in this. */
#ifndef INST_CORE_TIMELINE_H
#define INST_CORE_TIMELINE_H

#include "core/lanes.h"
#include "format/writer.h"

/* After the sources have started; and as the program begins. */
void timeline_start(void);
void timeline_begin(void);
/* Adds what has happened since the last call. Unless `is_last`, it may put that off to keep its
 * cost down. Like timeline_put(), it is safe on any thread and in a signal handler. */
void timeline_advance(bool is_last);
/* For a source's read_axis(): the step of a lane's total that counts only unless the lane is idle.
 * When that verdict changes, the lane's past is added to the column or taken off it. */
double timeline_credit(size_t column, const struct lane *lane, struct credit *credit, double total);
/* An interval's, in seconds. */
double timeline_width(void);
/* The seconds until the current interval ends. */
double timeline_next(void);
/* Writes the tables, for the first `paths` paths. */
void timeline_put(struct journal_writer *writer, uint32_t paths);

#endif
