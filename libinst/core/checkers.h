/* Sanitizers and Valgrind watch inst's code as if it were the program's. */
#ifndef INST_CORE_CHECKERS_H
#define INST_CORE_CHECKERS_H

#include "support/base.h"

/* What to tell the user if a checker would blame the program for anything that inst does; or NULL.
 */
const char *checker_objection(void);
/* ThreadSanitizer ends a child that starts a thread, if its parent had more than one. */
bool checker_allows_thread(void);
/* A sanitizer holds locks while it sets up a thread, and a child forked meanwhile hangs on them. */
bool checker_locks_for_new_thread(void);
/* LeakSanitizer does not see the pointers in inst's heap. */
void checker_ignore_leaks(bool ignore);
/* AddressSanitizer still guards the frames that a cancelled thread has left, where inst's go next.
 */
void checker_forget_frames(void);
/* Has the function called if a sanitizer ends the process, which it does by a bare system call. */
void checker_on_death(void (*function)(void));

#endif
