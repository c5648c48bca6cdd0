/* Turns an MPI call's arguments into what the MPI source keeps: bytes, peers, episodes and matches.
 * The library must be known. */
#ifndef INST_WRAPPERS_MPI_ACCOUNT_H
#define INST_WRAPPERS_MPI_ACCOUNT_H

#include "wrappers/mpi/requests.h"

static ALWAYS_INLINE bool is_fruitless(const struct arguments *arguments)
{
    const enum argument answer = has_argument(arguments, ARG_FLAG) ? ARG_FLAG : ARG_DONE_NUMBER;
    return *(const int *)argument(arguments, answer) == 0;
}

/* A library may return at once from one that moves nothing. */
static ALWAYS_INLINE bool is_meeting(const struct mpi_function *function,
                                     const struct payload *payload)
{
    return function->role == ROLE_MEETS &&
           (payload->bytes || function->rule == RULE_NOTHING || function->rule == RULE_OWN);
}

/* The registry must be locked. */
static ALWAYS_INLINE void add_to_episode(const struct mpi_function *function,
                                         const struct mpi_call *call, struct volume volume)
{
    struct episode *episode = &call->calling->episode;
    const int64_t ticks = mpi_call_length(call);
    switch (function->role) {
    case ROLE_BLOCKS:
    case ROLE_MEETS:
        if (function->pattern >= PATTERN_NEIGHBOURS)
            episode_add_alone(call->caller, ticks, &volume);
        else if (call->time.ended_at || episode->has_posted)
            episode_block(episode, call->caller, ticks, volume);
        break;
    case ROLE_POSTS:
    case ROLE_STARTS:
        episode_post(episode, ticks, volume);
        break;
    case ROLE_COMPLETES:
    case ROLE_POLLS:
        episode_complete(episode, call->caller, ticks, volume);
        break;
    case ROLE_FINALIZES:
    case ROLE_CLOSES_SESSION:
        episode_close(episode);
        break;
    default:
        break;
    }
}

static ALWAYS_INLINE void match(const struct mpi_function *function, const struct mpi_call *call,
                                struct communicator *communicator, const struct payload *payload)
{
    if (function->pattern >= PATTERN_TREE && function->role != ROLE_POSTS &&
        function->role != ROLE_PREPARES && communicator && communicator->sequence.members > 1)
        matches_add(&communicator->sequence,
                    &(struct arrival){call->caller, function->number, is_meeting(function, payload),
                                      call->time.began_at, call->time.ended_at});
}

/* Inside inst, after a call that succeeded. Returns the bytes that it moved. */
static ALWAYS_INLINE uint64_t account_for(const struct arguments *arguments,
                                          const struct mpi_call *call, struct claim claim)
{
    const struct mpi_function *function = arguments->function;
    const int64_t ticks = call->time.ticks;
    if (function->role == ROLE_POLLS && is_fruitless(arguments)) {
        if (claim.count)
            requests_release(claim, SHARED(arguments));
        BUMP(call->caller->fruitless_ticks, ticks);
        return 0;
    }
    struct communicator *communicator = communicator_of(arguments);
    struct payload payload = payload_of(arguments, communicator);
    if (has_argument(arguments, ARG_NEW_REQUEST))
        request_add(SHARED(arguments), call, payload);
    if (has_argument(arguments, ARG_REQUESTS) && claim.count)
        payload.volume = function->role == ROLE_STARTS
                             ? requests_start(claim, SHARED(arguments), call)
                             : requests_complete(claim, SHARED(arguments));
    registry_lock();
    if (function->role != ROLE_PREPARES)
        payload_count(&payload, call->caller, ticks);
    add_to_episode(function, call, payload.volume);
    match(function, call, communicator, &payload);
    registry_unlock();
    if (UNLIKELY(has_argument(arguments, ARG_NEW_COMMUNICATOR) ||
                 has_argument(arguments, ARG_NEW_WINDOW)))
        communicator_add(SHARED(arguments), communicator);
    return payload.bytes;
}

#endif
