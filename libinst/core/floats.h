/* inst's arithmetic must neither set the program's floating-point flags nor spring its traps. It
 * goes between these two, in a function that is not inlined, so that none of it moves out. */
#ifndef INST_CORE_FLOATS_H
#define INST_CORE_FLOATS_H

#include "support/base.h"

struct float_state {
    uint64_t control, status;
};

#if defined(__x86_64__)
enum { FLOAT_TRAP_MASKS = 0x1f80 };

static inline struct float_state floats_hold(void)
{
    const uint32_t theirs = __builtin_ia32_stmxcsr();
    if (UNLIKELY((theirs & FLOAT_TRAP_MASKS) != FLOAT_TRAP_MASKS))
        __builtin_ia32_ldmxcsr(theirs | FLOAT_TRAP_MASKS);
    __asm__ volatile("" ::: "memory");
    return (struct float_state){theirs, 0};
}

static inline void floats_restore(struct float_state theirs)
{
    __asm__ volatile("" ::: "memory");
    if (__builtin_ia32_stmxcsr() != theirs.control)
        __builtin_ia32_ldmxcsr((uint32_t)theirs.control);
}
#else
#define FLOAT_TRAPS UINT64_C(0x9f00)

static inline struct float_state floats_hold(void)
{
    struct float_state theirs;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr"
                     : "=r"(theirs.control), "=r"(theirs.status)::"memory");
    if (UNLIKELY(theirs.control & FLOAT_TRAPS))
        __asm__ volatile("msr fpcr, %0" ::"r"(theirs.control & ~FLOAT_TRAPS) : "memory");
    return theirs;
}

static inline void floats_restore(struct float_state theirs)
{
    __asm__ volatile("msr fpsr, %0" ::"r"(theirs.status) : "memory");
    if (UNLIKELY(theirs.control & FLOAT_TRAPS))
        __asm__ volatile("msr fpcr, %0" ::"r"(theirs.control) : "memory");
}
#endif

#endif
