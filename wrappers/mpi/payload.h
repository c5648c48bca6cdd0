/* The bytes that an MPI call moves, worked out without MPI's header: every argument is a word,
 * and the library is asked for sizes. Only arguments that the standard makes significant on this
 * rank are used, since the others may hold anything. */
#ifndef INST_WRAPPERS_MPI_PAYLOAD_H
#define INST_WRAPPERS_MPI_PAYLOAD_H

#include "wrappers/binding/call.h"

enum payload_rule {
    RULE_NOTHING,
    RULE_STARTS,
    RULE_FINALIZES,
    RULE_ABORTS,
    RULE_SPAWNS,
    RULE_BUFFER,    /* count elements */
    RULE_SENT,      /* the same, unless the peer is MPI_PROC_NULL */
    RULE_ELEMENT,   /* one element, likewise */
    RULE_RECEIVED,  /* what the status says */
    RULE_TO_EACH,   /* count elements for each rank */
    RULE_EACH_OF,   /* an array of counts, one for each rank */
    RULE_OWN,       /* this rank's entry of such an array */
    RULE_OWN_BLOCK, /* a gather or scatter: this rank's block, which the root describes elsewhere */
    RULE_OWN_OF,    /* the same, where the root has an array of counts */
};

/* Positions among the arguments. `other` is the peer, root, status or communicator. */
struct payload {
    uint8_t rule, count, type, other, root_count, root_type;
};

#define NOTHING                                                                                    \
    {                                                                                              \
        RULE_NOTHING, 0, 0, 0, 0, 0                                                                \
    }
#define STARTS                                                                                     \
    {                                                                                              \
        RULE_STARTS, 0, 0, 0, 0, 0                                                                 \
    }
#define FINALIZES                                                                                  \
    {                                                                                              \
        RULE_FINALIZES, 0, 0, 0, 0, 0                                                              \
    }
#define ABORTS                                                                                     \
    {                                                                                              \
        RULE_ABORTS, 0, 0, 0, 0, 0                                                                 \
    }
#define SPAWNS                                                                                     \
    {                                                                                              \
        RULE_SPAWNS, 0, 0, 0, 0, 0                                                                 \
    }
#define BUFFER(count, type)                                                                        \
    {                                                                                              \
        RULE_BUFFER, count, type, 0, 0, 0                                                          \
    }
#define SENT(count, type, peer)                                                                    \
    {                                                                                              \
        RULE_SENT, count, type, peer, 0, 0                                                         \
    }
#define ELEMENT(type, peer)                                                                        \
    {                                                                                              \
        RULE_ELEMENT, 0, type, peer, 0, 0                                                          \
    }
#define RECEIVED(type, status)                                                                     \
    {                                                                                              \
        RULE_RECEIVED, 0, type, status, 0, 0                                                       \
    }
#define TO_EACH(count, type, communicator)                                                         \
    {                                                                                              \
        RULE_TO_EACH, count, type, communicator, 0, 0                                              \
    }
#define EACH_OF(counts, type, communicator)                                                        \
    {                                                                                              \
        RULE_EACH_OF, counts, type, communicator, 0, 0                                             \
    }
#define OWN(counts, type, communicator)                                                            \
    {                                                                                              \
        RULE_OWN, counts, type, communicator, 0, 0                                                 \
    }
#define ROOTED(count, type, root, rule, root_count, root_type)                                     \
    {                                                                                              \
        RULE_##rule, count, type, root, root_count, root_type                                      \
    }

enum language { LANGUAGE_C, LANGUAGE_FORTRAN };

/* Room for any MPI's status. */
struct spare_status {
    uint64_t words[8];
};

/* Learns which MPI this is, once it has started, and gives the rank and size; 0 if unknown. */
void payload_start(const struct binding *init, int32_t *rank, int32_t *size);
/* Before a receive: swaps MPI_STATUS_IGNORE for the spare. */
void payload_keep_status(const struct payload *payload, enum language language, struct call *call,
                         struct spare_status *spare);
/* After a call that succeeded. False if the bytes cannot be known. A large call's counts have 64
 * bits. */
bool payload_bytes(const struct payload *payload, enum language language, bool is_large,
                   const struct call *call, uint64_t *bytes);

#endif
