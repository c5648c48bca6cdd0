#include "wrappers/mpi/payload.h"

/* One rank's entry in an array of counts. */
static int64_t count_in(const struct arguments *arguments, enum argument which, int32_t rank)
{
    const word counts = argument(arguments, which);
    return arguments->is_large ? ((const int64_t *)counts)[rank] : ((const int *)counts)[rank];
}

uint64_t payload_bytes_for_each(const struct arguments *arguments,
                                struct communicator *communicator)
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

uint64_t payload_own_bytes(const struct arguments *arguments,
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
