/* The kernel's accounts of each thread, summed by lane.
 *
 * A thread reads its own when an occupation ends, at most every few milliseconds, and then at the
 * next few such moments. The stretch since its last reading is read from outside, by whoever asks.
 */
#ifndef INST_SOURCES_USAGE_ACCOUNTS_H
#define INST_SOURCES_USAGE_ACCOUNTS_H

#include "core/source.h"
#include "sources/usage/split.h"

/* In seconds, but for the last. The parts of the split come first. */
enum {
    ACCOUNT_QUEUED = PART_COUNT,
    ACCOUNT_CPU,
    ACCOUNT_SYSTEM,
    ACCOUNT_THREADS,
    ACCOUNT_COUNT,
};

/* The sizes of the rooms; and then the rooms themselves. */
size_t accounts_thread_size(void);
size_t accounts_lane_size(void);
void accounts_use_rooms(const struct room *per_thread, const struct room *per_lane);

/* On the thread itself. What it has used before it begins is left out. */
void accounts_open(struct thread *self);
void accounts_begin(struct thread *self);
void accounts_close(struct thread *self);

/* As of now, on any thread and in a signal handler. Queueing and sleep are NaN if /proc could not
 * tell them apart. */
void accounts_of_lane(const struct lane *lane, double account[ACCOUNT_COUNT]);

#endif
