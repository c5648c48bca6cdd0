/* What calls.def says of each MPI function, and how to get at a call's arguments by their letters.
 */
#ifndef INST_WRAPPERS_MPI_FUNCTIONS_H
#define INST_WRAPPERS_MPI_FUNCTIONS_H

#include "wrappers/binding/call.h"

#include <string.h>

enum role {
    ROLE_LOCAL,     /* it waits for nobody */
    ROLE_BLOCKS,    /* it may wait for others */
    ROLE_MEETS,     /* a collective that nobody leaves before all have come */
    ROLE_POSTS,     /* it starts something that another call completes */
    ROLE_PREPARES,  /* it makes a persistent request */
    ROLE_STARTS,    /* it posts such requests */
    ROLE_COMPLETES, /* it waits for what was posted */
    ROLE_POLLS,     /* it looks, without waiting */
    ROLE_FILE,
    /* The rest concern the life of the library. */
    ROLE_INITS,
    ROLE_FINALIZES,
    ROLE_OPENS_SESSION,
    ROLE_CLOSES_SESSION,
    ROLE_SPAWNS,
    ROLE_ABORTS,
};

/* Where its messages go. */
enum pattern {
    PATTERN_ALONE,
    PATTERN_SENDS,
    PATTERN_FETCHES, /* from a window */
    PATTERN_RECEIVES,
    PATTERN_SWAPS,
    PATTERN_NEIGHBOURS,
    /* These involve a whole communicator. */
    PATTERN_TREE,
    PATTERN_STAR,
    PATTERN_PAIRS,
};

/* The bytes that this rank moves. They are 0 where the peer is MPI_PROC_NULL. */
enum rule {
    RULE_NOTHING,
    RULE_RECEIVED,   /* what the status says */
    RULE_BUFFER,     /* n elements of type t */
    RULE_ELEMENT,    /* one element */
    RULE_PARTITIONS, /* k times n */
    RULE_TO_EACH,    /* n for each rank, or neighbour */
    RULE_EACH_OF,    /* n is an array, with a count for each */
    RULE_EACH_TYPED, /* and so is t */
    RULE_OWN,        /* this rank's entry of n; between two groups, N of type T */
    RULE_OWN_BLOCK,  /* a gather or scatter: this rank's block, which the root gives as N and T */
    RULE_OWN_OF,     /* the same, where N is an array */
};

/* A string is '$', and any other argument '.'. */
#define ARGUMENT_LETTERS "ntNTpkcwCWRrXYZsSfmie"
enum argument {
    ARG_COUNT,            /* n */
    ARG_TYPE,             /* t */
    ARG_OTHER_COUNT,      /* N */
    ARG_OTHER_TYPE,       /* T */
    ARG_PEER,             /* p, or the root */
    ARG_NUMBER,           /* k, of requests or partitions */
    ARG_COMMUNICATOR,     /* c */
    ARG_WINDOW,           /* w */
    ARG_NEW_COMMUNICATOR, /* C */
    ARG_NEW_WINDOW,       /* W */
    ARG_NEW_REQUEST,      /* R */
    ARG_REQUESTS,         /* r */
    ARG_OLD_COMMUNICATOR, /* X, to be freed */
    ARG_OLD_WINDOW,       /* Y */
    ARG_OLD_REQUEST,      /* Z */
    ARG_STATUS,           /* s */
    ARG_STATUSES,         /* S */
    ARG_FLAG,             /* f */
    ARG_DONE_NUMBER,      /* m */
    ARG_INDICES,          /* i */
    ARG_SESSION,          /* e */
    ARGUMENT_COUNT,
};

struct mpi_function {
    const char *name;
    uint16_t number;
    uint8_t role, pattern, rule;
    /* Worked out from the letters. */
    uint8_t words, strings, positions[ARGUMENT_COUNT];
    uint32_t present;
};

enum {
#define CALL(Name, name, letters, role, pattern, rule) FUNCTION_##Name,
#include "wrappers/mpi/calls.def"
#undef CALL
    FUNCTION_COUNT
};
extern struct mpi_function mpi_functions[FUNCTION_COUNT] HIDDEN;

/* For constant letters, the compiler works all of this out. */
static ALWAYS_INLINE struct mpi_function function_with(struct mpi_function function,
                                                       const char *letters)
{
    _Static_assert(sizeof ARGUMENT_LETTERS == ARGUMENT_COUNT + 1, "each argument has a letter");
    function.words = (uint8_t)strlen(letters);
#pragma GCC unroll 32
    for (uint32_t which = 0; which < ARGUMENT_COUNT; which++) {
        const char *found = strrchr(letters, ARGUMENT_LETTERS[which]);
        function.positions[which] = found ? (uint8_t)(found - letters) : 0;
        function.present |= (uint32_t)(found != NULL) << which;
    }
    return function;
}

/* Before any is called. */
void functions_prepare(void);

/* A call in C. A large one's counts have 64 bits. */
struct arguments {
    struct call *call;
    const struct mpi_function *function;
    bool is_large;
};

/* What code that is not inlined is given, so that the caller's own description stays constant. */
#define SHARED(own)                                                                                \
    (&(const struct arguments){(own)->call, &mpi_functions[(own)->function->number],               \
                               (own)->is_large})

static ALWAYS_INLINE bool has_argument(const struct arguments *arguments, enum argument which)
{
    return arguments->function->present >> which & 1;
}

static ALWAYS_INLINE word argument(const struct arguments *arguments, enum argument which)
{
    return call_word(arguments->call, arguments->function->positions[which]);
}

static ALWAYS_INLINE int32_t integer_argument(const struct arguments *arguments,
                                              enum argument which)
{
    return (int32_t)argument(arguments, which);
}

static ALWAYS_INLINE void set_argument(const struct arguments *arguments, enum argument which,
                                       word value)
{
    call_set_word(arguments->call, arguments->function->positions[which], value);
}

#endif
