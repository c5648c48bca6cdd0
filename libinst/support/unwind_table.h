/* A module's unwind table: the call frame information of DWARF, as .eh_frame holds it for
 * exceptions. For each instruction it says where the caller's registers are, so optimized code
 * needs no frame pointer. Pure: all memory is read through the caller's function, and may be wrong
 * or gone. */
#ifndef INST_SUPPORT_UNWIND_TABLE_H
#define INST_SUPPORT_UNWIND_TABLE_H

#include "support/base.h"

/* DWARF's numbers. The program counter comes last. */
#if defined(__x86_64__)
enum { STACK_POINTER = 7, PROGRAM_COUNTER = 16, REGISTER_COUNT };
#else
enum { STACK_POINTER = 31, PROGRAM_COUNTER = 32, REGISTER_COUNT };
#endif
/* The canonical frame address: the stack pointer before the call. */
enum { FRAME_ADDRESS = REGISTER_COUNT };

/* The top of a stack as it once was. It lies in a ring of words, whose size is a power of two. */
struct stack_copy {
    uint64_t registers[REGISTER_COUNT];
    const uint64_t *ring;
    size_t ring_words, first, count;
};

struct unwind_table {
    uintptr_t index; /* the address of .eh_frame_hdr */
    bool (*read)(void *context, uintptr_t address, void *bytes, size_t size);
    void *context;
};

enum recipe_kind {
    RECIPE_UNCHANGED,
    RECIPE_NONE,    /* there is no such value; for the return address, no caller */
    RECIPE_UNKNOWN, /* an expression that is not understood here */
    RECIPE_SUM,     /* base + offset */
    RECIPE_STORED,  /* the word at base + offset */
};

struct recipe {
    uint8_t kind, base; /* the base is a register or FRAME_ADDRESS */
    int32_t offset;
};

struct frame_rule {
    uintptr_t function; /* its first instruction */
    uintptr_t from, to; /* it holds at least for these addresses, the second excluded */
    struct recipe recipes[REGISTER_COUNT + 1];
    uint8_t return_register;
    bool is_signal_frame; /* its caller was interrupted, and made no call */
};

/* Both are false if the table does not cover the address. */
bool unwind_table_function(const struct unwind_table *table, uintptr_t address, uintptr_t *start);
bool unwind_table_rule(const struct unwind_table *table, uintptr_t address,
                       struct frame_rule *rule);

#endif
