/* A wrapped call, as its wrapper sees it.
 *
 * Every wrapped function takes and returns integers and pointers only, so a call is a row of words
 * and needs no prototype. That keeps the wrappers free of any MPI's or OpenMP runtime's headers. */
#ifndef INST_WRAPPERS_BINDING_CALL_H
#define INST_WRAPPERS_BINDING_CALL_H

#include "support/base.h"

#include <stdatomic.h>

typedef uintptr_t word;

#if defined(__x86_64__)
enum { REGISTER_WORDS = 6 };
#else
enum { REGISTER_WORDS = 8 };
#endif
enum { MOST_WORDS = 14 };

/* This lies on the stack, where stubs.c builds it. */
struct call {
    word registers[REGISTER_WORDS];
    word spare_register;
    struct binding *binding;
    word frame_pointer; /* the caller's */
    const void *return_address;
    word stack[];
};

/* A wrapper either has made the call, and gives its result, or names where it is to go on. */
struct outcome {
    word result;
    const void *next;
};

/* A list of them ends with one that has no symbol. */
struct wrapper {
    const char *symbol;
    struct outcome (*run)(struct call *call);
    const void *detail;
};

/* A wrapper, tied to the definition that some module's calls would have reached. */
struct binding {
    _Alignas(64) struct outcome (*run)(struct call *call);
    const void *_Atomic target;
    /* Until the loader has bound a lazy import: its PLT code, and the register that that needs. */
    const void *lazy_code;
    word lazy_register;
    const struct wrapper *wrapper;
    void **place; /* of a lazy import */
    struct binding *next;
    const void *_Atomic cache; /* the wrapper's own */
};

static inline word call_word(const struct call *call, size_t position)
{
    return position < REGISTER_WORDS ? call->registers[position]
                                     : call->stack[position - REGISTER_WORDS];
}

static inline const void *call_detail(const struct call *call)
{
    return call->binding->wrapper->detail;
}

static inline const void *call_target(const struct call *call)
{
    return atomic_load_explicit(&call->binding->target, memory_order_relaxed);
}

/* The call goes on as if it had never been here: with `registers`, its own stack and return
 * address.
 */
static inline struct outcome call_pass(const struct call *call)
{
    return (struct outcome){0, call_target(call)};
}

static inline struct outcome call_return(word result)
{
    return (struct outcome){result, NULL};
}

/* Makes the call, if it has at most six words. Passing more than a function takes is harmless. */
static inline word call_forward(const struct call *call)
{
    const word *r = call->registers;
    return ((word(*)(word, word, word, word, word, word))call_target(call))(r[0], r[1], r[2], r[3],
                                                                            r[4], r[5]);
}

/* The same for a call of `count` words. */
static inline word call_forward_words(const struct call *call, size_t count)
{
    if (count <= 6)
        return call_forward(call);
#define AT(position) ((position) < count ? call_word(call, position) : 0)
    const word *r = call->registers;
    if (count <= 8)
        return ((word(*)(word, word, word, word, word, word, word, word))call_target(call))(
            r[0], r[1], r[2], r[3], r[4], r[5], AT(6), AT(7));
    return ((word(*)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                     word))call_target(call))(r[0], r[1], r[2], r[3], r[4], r[5], AT(6), AT(7),
                                              AT(8), AT(9), AT(10), AT(11), AT(12), AT(13));
#undef AT
}

static inline void call_set_word(struct call *call, size_t position, word value)
{
    *(position < REGISTER_WORDS ? &call->registers[position]
                                : &call->stack[position - REGISTER_WORDS]) = value;
}

#endif
