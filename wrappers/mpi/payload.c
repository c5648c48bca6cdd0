#include "wrappers/mpi/payload.h"

#include "wrappers/mpi/library.h"

static inline int64_t count_of(const struct arguments *arguments, enum argument which)
{
    return arguments->is_large ? (int64_t)argument(arguments, which)
                               : integer_argument(arguments, which);
}

/* One rank's entry in an array of counts. */
static int64_t count_in(const struct arguments *arguments, enum argument which, int32_t rank)
{
    const word counts = argument(arguments, which);
    return arguments->is_large ? ((const int64_t *)counts)[rank] : ((const int *)counts)[rank];
}

static inline uint64_t bytes_of(const struct arguments *arguments, int64_t elements,
                                enum argument type)
{
    return library_bytes_of(elements, argument(arguments, type));
}

static uint64_t bytes_for_each(const struct arguments *arguments, struct communicator *communicator)
{
    const struct mpi_function *function = arguments->function;
    const bool has_neighbours = function->pattern == PATTERN_NEIGHBOURS;
    const int32_t count = has_neighbours                       ? communicator_sources(communicator)
                          : function->pattern == PATTERN_PAIRS ? communicator->remote_size
                                                               : communicator->size;
    if (function->rule == RULE_TO_EACH && !has_neighbours)
        return bytes_of(arguments, count * count_of(arguments, ARG_COUNT), ARG_TYPE);
    int64_t elements = 0;
    uint64_t bytes = 0;
    for (int32_t i = 0; i < count; i++) {
        if (has_neighbours && !communicator_has_source(communicator, i))
            continue;
        const int64_t more = function->rule == RULE_TO_EACH ? count_of(arguments, ARG_COUNT)
                                                            : count_in(arguments, ARG_COUNT, i);
        if (function->rule != RULE_EACH_TYPED)
            elements += more;
        else if (more > 0)
            bytes += library_bytes_of(more, handle_in(argument(arguments, ARG_TYPE), (size_t)i));
    }
    return bytes + bytes_of(arguments, elements, ARG_TYPE);
}

static bool is_root(const struct arguments *arguments, const struct communicator *communicator)
{
    return integer_argument(arguments, ARG_PEER) ==
           (communicator->is_inter ? mpi.is.root : communicator->rank);
}

static uint64_t own_bytes(const struct arguments *arguments,
                          const struct communicator *communicator)
{
    const enum rule rule = arguments->function->rule;
    if (rule == RULE_OWN)
        return communicator->is_inter
                   ? bytes_of(arguments, count_of(arguments, ARG_OTHER_COUNT), ARG_OTHER_TYPE)
                   : bytes_of(arguments, count_in(arguments, ARG_COUNT, communicator->rank),
                              ARG_TYPE);
    if (!is_root(arguments, communicator))
        return bytes_of(arguments, count_of(arguments, ARG_COUNT), ARG_TYPE);
    if (communicator->is_inter)
        return 0;
    return bytes_of(arguments,
                    rule == RULE_OWN_OF ? count_in(arguments, ARG_OTHER_COUNT, communicator->rank)
                                        : count_of(arguments, ARG_OTHER_COUNT),
                    ARG_OTHER_TYPE);
}

/* False if they cannot be known. */
static inline bool find_bytes(const struct arguments *arguments, struct communicator *communicator,
                              uint64_t *bytes)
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
        *bytes = rule >= RULE_OWN ? own_bytes(arguments, communicator)
                                  : bytes_for_each(arguments, communicator);
    else
        return false;
    return true;
}

static inline struct volume collective_volume(const struct arguments *arguments,
                                              struct communicator *communicator, uint64_t bytes)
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

struct payload payload_of(const struct arguments *arguments, struct communicator *communicator)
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
