/* What an MPI call moves, by its rule and pattern. */
#ifndef INST_WRAPPERS_MPI_PAYLOAD_H
#define INST_WRAPPERS_MPI_PAYLOAD_H

#include "sources/mpi/episodes.h"
#include "wrappers/mpi/communicators.h"
#include "wrappers/mpi/library.h"

enum { NO_PEER = -1 };

struct payload {
    uint64_t bytes;
    int32_t peer; /* a world rank, or NO_PEER */
    bool has_bytes, is_fetched;
    /* The messages that it takes, roughly: a collective's depend on the library's algorithm. */
    struct volume volume;
};

/* For the rules that go through a communicator's members, and for a gather's or scatter's. */
uint64_t payload_bytes_for_each(const struct arguments *arguments,
                                struct communicator *communicator);
uint64_t payload_own_bytes(const struct arguments *arguments,
                           const struct communicator *communicator);

static ALWAYS_INLINE int64_t count_of(const struct arguments *arguments, enum argument which)
{
    return arguments->is_large ? (int64_t)argument(arguments, which)
                               : integer_argument(arguments, which);
}

static ALWAYS_INLINE uint64_t bytes_of(const struct arguments *arguments, int64_t elements,
                                       enum argument type)
{
    return library_bytes_of(elements, argument(arguments, type));
}

static ALWAYS_INLINE bool is_root(const struct arguments *arguments,
                                  const struct communicator *communicator)
{
    return integer_argument(arguments, ARG_PEER) ==
           (communicator->is_inter ? mpi.is.root : communicator->rank);
}

/* False if they cannot be known. */
static ALWAYS_INLINE bool find_bytes(const struct arguments *arguments,
                                     struct communicator *communicator, uint64_t *bytes)
{
    const enum rule rule = arguments->function->rule;
    if (rule == RULE_BUFFER)
        *bytes = bytes_of(arguments, count_of(arguments, ARG_COUNT), ARG_TYPE);
    else if (rule == RULE_RECEIVED && has_argument(arguments, ARG_STATUS))
        *bytes = library_bytes_received(argument(arguments, ARG_STATUS));
    else if (rule == RULE_ELEMENT)
        *bytes = bytes_of(arguments, 1, ARG_TYPE);
    else if (rule == RULE_PARTITIONS)
        *bytes = bytes_of(arguments,
                          integer_argument(arguments, ARG_NUMBER) *
                              (int64_t)argument(arguments, ARG_COUNT),
                          ARG_TYPE);
    else if (rule >= RULE_TO_EACH && communicator)
        *bytes = rule >= RULE_OWN ? payload_own_bytes(SHARED(arguments), communicator)
                                  : payload_bytes_for_each(SHARED(arguments), communicator);
    else
        return false;
    return true;
}

static ALWAYS_INLINE struct volume collective_volume(const struct arguments *arguments,
                                                     struct communicator *communicator,
                                                     uint64_t bytes)
{
    const enum pattern pattern = arguments->function->pattern;
    const enum rule rule = arguments->function->rule;
    const uint64_t size = (uint64_t)communicator->remote_size;
    const uint64_t others = communicator->is_inter || size < 2 ? size : size - 1;
    const bool is_total = rule >= RULE_TO_EACH && rule <= RULE_EACH_TYPED;
    if (pattern == PATTERN_NEIGHBOURS) {
        const uint64_t sources = (uint64_t)communicator_sources(communicator);
        return (struct volume){2 * sources, 2 * bytes * (is_total ? 1 : sources), true, true};
    }
    const uint64_t steps = pattern == PATTERN_TREE ? size_class(others)
                           : pattern == PATTERN_PAIRS || is_root(arguments, communicator) ? others
                                                                                          : 1;
    return (struct volume){steps, is_total ? bytes : steps * bytes, false, false};
}

/* After a call that succeeded, inside inst. A receive that is only posted has no bytes yet. */
static ALWAYS_INLINE struct payload payload_of(const struct arguments *arguments,
                                               struct communicator *communicator)
{
    const enum pattern pattern = arguments->function->pattern;
    struct payload payload = {.peer = NO_PEER, .is_fetched = pattern == PATTERN_FETCHES};
    const bool is_void = has_argument(arguments, ARG_PEER) &&
                         integer_argument(arguments, ARG_PEER) == mpi.is.proc_null;
    payload.has_bytes = is_void || find_bytes(arguments, communicator, &payload.bytes);
    if (pattern >= PATTERN_NEIGHBOURS) {
        if (communicator)
            payload.volume = collective_volume(arguments, communicator, payload.bytes);
        return payload;
    }
    if (payload.has_bytes && !is_void && pattern != PATTERN_ALONE) {
        const bool receives = pattern == PATTERN_RECEIVES;
        payload.volume = (struct volume){1, payload.bytes, !receives, receives};
        if (!receives)
            payload.peer =
                communicator
                    ? communicator_world_rank(communicator, integer_argument(arguments, ARG_PEER))
                    : OTHER_PEERS;
    }
    if (pattern == PATTERN_SWAPS) {
        const uint64_t received = has_argument(arguments, ARG_STATUS)
                                      ? library_bytes_received(argument(arguments, ARG_STATUS))
                                      : payload.bytes;
        volume_add(&payload.volume, (struct volume){received > 0, received, false, received > 0});
    }
    return payload;
}

/* The registry must be locked. */
static ALWAYS_INLINE void payload_count(const struct payload *payload, struct caller *caller,
                                        int64_t ticks)
{
    if (payload->has_bytes)
        traffic_add_message(caller, payload->bytes, ticks);
    if (payload->peer != NO_PEER)
        traffic_add_peer(payload->peer, payload->bytes, payload->is_fetched);
}

#endif
