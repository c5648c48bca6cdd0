/* What an MPI call moves, by its rule and pattern. */
#ifndef INST_WRAPPERS_MPI_PAYLOAD_H
#define INST_WRAPPERS_MPI_PAYLOAD_H

#include "sources/mpi/episodes.h"
#include "wrappers/mpi/communicators.h"

enum { NO_PEER = -1 };

struct payload {
    uint64_t bytes;
    int32_t peer; /* a world rank, or NO_PEER */
    bool has_bytes, is_fetched;
    /* The messages that it takes, roughly: a collective's depend on the library's algorithm. */
    struct volume volume;
};

/* After a call that succeeded, inside inst. A receive that is only posted has no bytes yet. */
struct payload payload_of(const struct arguments *arguments, struct communicator *communicator);

/* The registry must be locked. */
static inline void payload_count(const struct payload *payload, struct caller *caller,
                                 int64_t ticks)
{
    if (payload->has_bytes)
        traffic_add_message(caller, payload->bytes, ticks);
    if (payload->peer != NO_PEER)
        traffic_add_peer(payload->peer, payload->bytes, payload->is_fetched);
}

#endif
