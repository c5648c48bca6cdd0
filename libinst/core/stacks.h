/* Stacks besides the program's. Everything here is safe in a signal handler. */
#ifndef INST_CORE_STACKS_H
#define INST_CORE_STACKS_H

#include "support/base.h"

#include <signal.h>

/* Calls function(a, b, c) with the stack pointer at `top`, which is aligned to 16 bytes. */
uintptr_t stack_call(uintptr_t a, uintptr_t b, uintptr_t c, const void *function, void *top) HIDDEN;

/* A thread's side stack and signal stack, in one piece that serves one thread after another. NULL
 * without memory. */
char *stacks_create(void);

/* Calls function(a, b, c) on the side stack, for a counter read needs 7 kB that the thread may not
 * have. No signal handler may call this while it runs. */
uintptr_t side_stack_call(char *stacks, uintptr_t a, uintptr_t b, uintptr_t c,
                          const void *function);

/* Without a second stack no handler runs after a stack overflow, so each measured thread is lent a
 * signal stack unless it has its own. Not within an errand. */
void signal_stack_lend(char *stacks);
void signal_stack_take_back(void);
bool signal_stack_is_lent(const void *address);
/* After the program's own sigaltstack(), so that it sees and gets what it would have. */
void signal_stack_conceal(stack_t *old);
/* From the lent stack, calls the handler on the interrupted one. */
void signal_stack_call_off(const void *handler, int number, siginfo_t *info, void *context);
/* A jump back to this moment may leave such a handler, and so free the lent stack. */
void signal_stack_note_jump(int64_t mark);
/* Whether any thread has had a signal stack of the program's. */
bool program_has_signal_stack(void);

/* Where the kernel would have put a handler's frame on the interrupted stack. */
char *interrupted_stack(const void *context);
/* Whether there is no room for that frame. */
bool stack_is_exhausted(const char *top);
/* As opposed to a stack that a language's runtime manages, and keeps its handlers off. */
bool stack_is_the_threads(const char *top);

#endif
