#include "wrappers/mpi/account.h"

static inline bool is_fruitless(const struct arguments *arguments)
{
    const enum argument answer = has_argument(arguments, ARG_FLAG) ? ARG_FLAG : ARG_DONE_NUMBER;
    return *(const int *)argument(arguments, answer) == 0;
}

/* A library may return at once from one that moves nothing. */
static inline bool is_meeting(const struct mpi_function *function, const struct payload *payload)
{
    return function->role == ROLE_MEETS &&
           (payload->bytes || function->rule == RULE_NOTHING || function->rule == RULE_OWN);
}

/* The registry must be locked. */
static inline void add_to_episode(const struct mpi_function *function, const struct mpi_call *call,
                                  struct volume volume)
{
    const int64_t ticks = call->ended_at - call->began_at;
    switch (function->role) {
    case ROLE_BLOCKS:
    case ROLE_MEETS:
        if (function->pattern >= PATTERN_NEIGHBOURS)
            episode_add_alone(call->caller, ticks, volume);
        else
            episode_block(call->episode, call->caller, ticks, volume);
        break;
    case ROLE_POSTS:
    case ROLE_STARTS:
        episode_post(call->episode, ticks, volume);
        break;
    case ROLE_COMPLETES:
    case ROLE_POLLS:
        episode_complete(call->episode, call->caller, ticks, volume);
        break;
    case ROLE_FINALIZES:
    case ROLE_CLOSES_SESSION:
        episode_close(call->episode);
        break;
    default:
        break;
    }
}

static inline void match(const struct mpi_function *function, const struct mpi_call *call,
                         struct communicator *communicator, const struct payload *payload)
{
    if (function->pattern >= PATTERN_TREE && function->role != ROLE_POSTS &&
        function->role != ROLE_PREPARES && communicator && communicator->sequence.members > 1)
        matches_add(&communicator->sequence,
                    &(struct arrival){call->caller, (uint32_t)(function - mpi_functions),
                                      is_meeting(function, payload), call->began_at,
                                      call->ended_at});
}

uint64_t account_for(const struct arguments *arguments, const struct mpi_call *call,
                     struct claim claim)
{
    const struct mpi_function *function = arguments->function;
    const int64_t ticks = call->ended_at - call->began_at;
    if (function->role == ROLE_POLLS && is_fruitless(arguments)) {
        if (claim.count)
            requests_release(claim, arguments);
        BUMP(call->caller->fruitless_ticks, ticks);
        return 0;
    }
    struct communicator *communicator = communicator_of(arguments);
    struct payload payload = payload_of(arguments, communicator);
    if (has_argument(arguments, ARG_NEW_REQUEST))
        request_add(arguments, call, &payload);
    if (has_argument(arguments, ARG_REQUESTS))
        payload.volume = function->role == ROLE_STARTS ? requests_start(claim, arguments, call)
                                                       : requests_complete(claim, arguments);
    registry_lock();
    if (function->role != ROLE_PREPARES)
        payload_count(&payload, call->caller, ticks);
    add_to_episode(function, call, payload.volume);
    match(function, call, communicator, &payload);
    registry_unlock();
    if (UNLIKELY(has_argument(arguments, ARG_NEW_COMMUNICATOR) ||
                 has_argument(arguments, ARG_NEW_WINDOW)))
        communicator_add(arguments, communicator);
    return payload.bytes;
}
