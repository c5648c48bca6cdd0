/* Work inside the program, done so that the program cannot tell: errno and the floating-point state
 * are kept, the thread cannot be cancelled, and no handler of the program's finds inst half-way. */
#ifndef INST_CORE_QUIET_H
#define INST_CORE_QUIET_H

#include "core/floats.h"

#include <signal.h>

struct quiet {
    sigset_t mask;
    int error, cancel_state;
    struct float_state floats;
};

/* For brief work that cannot block: all signals wait. */
void quiet_begin(struct quiet *saved);
void quiet_end(const struct quiet *saved);

/* An errand is work that may block, or needs more stack than the program may have left. It runs on
 * a stack of its own. Deadly signals act at once, the program's handlers wait, and the SIGPIPE or
 * SIGXFSZ of a failed write is dropped. Safe in a signal handler. False, with nothing done, if
 * there is no memory for the stack. */
bool errand_run(void (*work)(void *), void *argument);
bool errand_is_running(void);
/* For the handler of a request to stop: has it come again when the errand ends, or in a few seconds
 * if the errand is stuck. False if it is that second time, and `info` is then the first's. */
bool errand_hold(int number, siginfo_t *info, void *context);
/* The handler of a stuck errand may leave it for good. */
void errand_note_jump(void);
/* Drops this thread's SIGPIPE and SIGXFSZ, unless they are in the set. */
void signals_drop_new(const sigset_t *pending_before);

/* How long a signal that would end the process waits for inst. */
enum { SIGNAL_PATIENCE_SECONDS = 3 };
/* Sends this thread the signal after that time. Returns the timer, or -1. */
int signal_remind(int number);

/* Signals that came while this thread was inside inst, and are blocked until it has left. */
extern THREAD_LOCAL volatile uint64_t postponed_signals HIDDEN;
/* For a handler: has the signal come again after signals_resume(). False if it cannot wait. */
bool signal_postpone(int number, const siginfo_t *info, void *context);
void signals_resume(void);
/* Sends the signal to this thread again, as it was. */
bool signal_repeat(int number, const siginfo_t *info);

#endif
