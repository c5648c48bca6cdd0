/* inst's place between the kernel and the program's signal handling.
 *
 * Where the action is a deadly default, a stand-in writes the last snapshot and then lets the
 * signal act. Where it is a handler, a proxy calls it, but never while the thread is inside inst.
 * The program sees neither. Everything after the start is safe in a signal handler. */
#ifndef INST_CORE_SIGNALS_H
#define INST_CORE_SIGNALS_H

#include "support/base.h"

#include <signal.h>

void signals_start(void);
/* Puts the program's own actions back. */
void signals_leave_child(void);

/* After the program has set this signal's action. */
void signal_adopt(int number);
/* If the action is inst's, as the kernel gave it, turns it into what the program has set. */
void signal_conceal(int number, struct sigaction *action);
bool signal_is_ignored(int number);
/* After a thread has got a signal stack of the program's own. */
void signals_follow_stacks(void);

#endif
