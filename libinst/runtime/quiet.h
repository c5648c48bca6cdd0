/* Work inside the program, done so that the program cannot tell: errno is kept, the thread cannot
 * be cancelled, and no handler of the program's finds inst half-way. */
#ifndef INST_RUNTIME_QUIET_H
#define INST_RUNTIME_QUIET_H

#include "support/base.h"

#include <signal.h>

struct quiet {
    sigset_t mask;
    int error, cancel_state;
};

/* For brief work that cannot block: all signals wait. */
void quiet_begin(struct quiet *saved);
void quiet_end(const struct quiet *saved);

/* An errand is work that may block, or needs more stack than the program may have left. It runs on
 * a stack of its own. Deadly signals and requests to stop act at once, the program's other handlers
 * wait, and the SIGPIPE or SIGXFSZ of a failed write is dropped. Safe in a signal handler. */
void errand_run(void (*work)(void *), void *argument);
bool errand_is_running(void);

/* Signals that came while this thread was inside inst, and are blocked until it has left. */
extern THREAD_LOCAL volatile uint64_t postponed_signals HIDDEN;
/* For a handler: has the signal come again after signals_resume(). False if it cannot wait. */
bool signal_postpone(int number, const siginfo_t *info, void *context);
void signals_resume(void);
/* Sends the signal to this thread again, as it was. */
bool signal_repeat(int number, const siginfo_t *info);

#endif
