/* What the minimum-duration method needs to tell waiting from transfer: the quickest calls of each
 * site and size are taken to have waited for nobody.
 *
 * A nonblocking message moves in whichever call happens to make progress, so calls are judged in
 * episodes: those that post some messages, and then those that complete them. A blocking call
 * outside one is an episode by itself. Episodes are compared by their time per message.
 *
 * The registry must be locked, except to emit. */
#ifndef INST_SOURCES_MPI_EPISODES_H
#define INST_SOURCES_MPI_EPISODES_H

#include "sources/mpi/traffic.h"

enum { MOST_WAITERS = 8 };

struct volume {
    uint64_t messages, bytes;
    bool sends, receives;
};

/* A thread's open episode. It starts out zeroed. */
struct episode {
    struct volume volume;
    int64_t ticks;
    bool has_posted, has_completed;
    size_t waiter_count;
    struct waiter {
        struct caller *caller;
        int64_t ticks;
    } waiters[MOST_WAITERS];
};

static inline void volume_add(struct volume *into, struct volume more)
{
    into->messages += more.messages;
    into->bytes += more.bytes;
    into->sends |= more.sends;
    into->receives |= more.receives;
}

/* Each adds a call that took `ticks`. One that posts waits for nobody. */
void episode_post(struct episode *episode, int64_t ticks, struct volume volume);
void episode_complete(struct episode *episode, struct caller *caller, int64_t ticks,
                      struct volume volume);
void episode_block(struct episode *episode, struct caller *caller, int64_t ticks,
                   struct volume volume);
/* For a collective, which has no part in the messages that are under way. */
void episode_add_alone(struct caller *caller, int64_t ticks, const struct volume *volume);
void episode_close(struct episode *episode);
void episodes_emit(const struct snapshot *snapshot);

#endif
