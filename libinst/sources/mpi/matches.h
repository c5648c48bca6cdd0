/* Matched calls. The members of a communicator make its collective calls in one order, so a count
 * names the same call on every rank. Each keeps the durations of a sample of them, and the merge
 * compares those: the shortest belongs to the last to arrive.
 *
 * This is priority sampling (Duffield, Lund and Thorup). A call's priority is w / u, and the
 * highest are kept. Here u in (0, 1] is a hash of the call's name, and the weight w is the time
 * from the end of the call before to the end of this one. Both are nearly the same on all members,
 * so they keep the same calls with no message, and they keep the calls that matter. A call's chance
 * is min(1, w / t), where t is the highest priority that was dropped.
 *
 * The registry must be locked, except to emit. */
#ifndef INST_SOURCES_MPI_MATCHES_H
#define INST_SOURCES_MPI_MATCHES_H

#include "sources/mpi/traffic.h"

/* The collective calls of one communicator or window. */
struct sequence {
    uint64_t name; /* of the last call; at first, of the communicator */
    uint32_t members;
    int64_t ended_at;
};

/* One rank's part in a collective call that has just ended. */
struct arrival {
    const struct caller *caller;
    uint32_t function; /* any number that all ranks give it */
    bool is_meeting;   /* no member can leave before all have come */
    int64_t began_at, ended_at;
};

/* Sets the sizes of these rooms, which must last, to keep what a thread did between two calls. */
void matches_use_rooms(struct room *per_region, struct room *per_lane);

void matches_add(struct sequence *sequence, const struct arrival *arrival);
void matches_emit(const struct snapshot *snapshot);

#endif
