/* Finds a thread's callers, from its registers, its stack and the modules' unwind tables.
 *
 * It never guesses: where a table or the stack gives out, the backtrace is truncated. The kernel
 * reads the tables for it, so a library may be unloaded meanwhile, and no page fault is counted.
 * It waits for no lock and is safe in a signal handler, but changes errno and needs 5 kB of stack.
 *
 * libunwind would open a pipe at the program's lowest descriptors, and load the system's liblzma
 * ahead of the program's own. */
#ifndef INST_CORE_BACKTRACE_H
#define INST_CORE_BACKTRACE_H

#include "support/unwind_table.h"

enum { MOST_FRAMES = 256 };

struct backtrace {
    /* Innermost first. A caller's address lies within its call instruction. */
    struct frame {
        uintptr_t address, function;
        uint32_t module;
    } frames[MOST_FRAMES];
    size_t count;
    bool is_whole;
};

void backtraces_start(void);
void backtrace_of_copy(struct backtrace *trace, const struct stack_copy *copy);
/* Of the calling thread, with up to `most` frames, the innermost of which are inst's. */
void backtrace_here(struct backtrace *trace, size_t most);

#endif
