/* What inst knows of each communicator and window: its shape, its members' world ranks, and a name
 * on which all members agree without a message. That is a hash of who they are, and of how many
 * with the same members came before.
 *
 * The thread must be inside inst, with the registry unlocked. */
#ifndef INST_WRAPPERS_MPI_COMMUNICATORS_H
#define INST_WRAPPERS_MPI_COMMUNICATORS_H

#include "sources/mpi/matches.h"
#include "wrappers/mpi/functions.h"

struct communicator {
    struct record record; /* its key is the handle */
    struct sequence sequence;
    uint64_t membership;
    uint32_t serial;
    int32_t rank, size, remote_size; /* the last two are the same within one group */
    int32_t sources;                 /* in its topology, or -1 until that is asked */
    bool is_window, is_inter, is_cartesian, has_world_order;
};

/* That of a call which has succeeded. NULL if it has none, or without memory. */
struct communicator *communicator_of(const struct arguments *arguments);
/* After a call that made one, with the call's own. */
void communicator_add(const struct arguments *arguments, const struct communicator *parent);
/* Before a call that frees one. */
void communicator_forget(const struct arguments *arguments);

/* OTHER_PEERS for a process of another launch. */
int32_t communicator_world_rank(const struct communicator *communicator, int32_t rank);
/* How many neighbours this rank has a place for, and whether there is one in that place. */
int32_t communicator_sources(struct communicator *communicator);
bool communicator_has_source(const struct communicator *communicator, int32_t index);

#endif
