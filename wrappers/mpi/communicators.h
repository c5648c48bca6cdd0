/* What inst knows of each communicator and window: its shape, its members' world ranks, and a name
 * on which all members agree without a message. That is a hash of who they are, and of how many
 * with the same members came before.
 *
 * The thread must be inside inst, with the registry unlocked. Everything keeps errno. */
#ifndef INST_WRAPPERS_MPI_COMMUNICATORS_H
#define INST_WRAPPERS_MPI_COMMUNICATORS_H

#include "sources/mpi/matches.h"
#include "wrappers/mpi/functions.h"
#include "wrappers/mpi/library.h"

struct communicator {
    struct record record; /* its key is the handle */
    struct sequence sequence;
    uint64_t membership;
    uint32_t serial;
    int32_t rank, size, remote_size; /* the last two are the same within one group */
    int32_t sources;                 /* in its topology, or -1 until that is asked */
    bool is_window, is_inter, is_cartesian, has_world_order;
};

extern struct record_kind communicators HIDDEN, windows HIDDEN;
struct communicator *communicator_meet(struct record_kind *kind, word handle);

/* That of a call which has succeeded. NULL if it has none, or without memory. */
static ALWAYS_INLINE struct communicator *communicator_of(const struct arguments *arguments)
{
    const bool is_window = has_argument(arguments, ARG_WINDOW);
    if (!is_window && !has_argument(arguments, ARG_COMMUNICATOR))
        return NULL;
    struct record_kind *kind = is_window ? &windows : &communicators;
    const word handle = handle_from(is_window ? argument(arguments, ARG_WINDOW)
                                              : argument(arguments, ARG_COMMUNICATOR));
    registry_lock();
    struct communicator *communicator = registry_find(kind, handle);
    registry_unlock();
    return LIKELY(communicator) ? communicator : communicator_meet(kind, handle);
}

/* After a call that made one, with the call's own. */
void communicator_add(const struct arguments *arguments, const struct communicator *parent);
/* Before a call that frees one. */
void communicator_forget(const struct arguments *arguments);

int32_t communicator_translate(const struct communicator *communicator, int32_t rank);

/* OTHER_PEERS for a process of another launch. */
static inline int32_t communicator_world_rank(const struct communicator *communicator, int32_t rank)
{
    return LIKELY(communicator->has_world_order) ? rank
                                                 : communicator_translate(communicator, rank);
}

/* How many neighbours this rank has a place for, and whether there is one in that place. */
int32_t communicator_sources(struct communicator *communicator);
bool communicator_has_source(const struct communicator *communicator, int32_t index);

#endif
