/* The end of a measured process: the last snapshot, and sealing the journal. Everything after the
 * start is safe in a signal handler, and does nothing in a child. */
#ifndef INST_CORE_ENDING_H
#define INST_CORE_ENDING_H

#include "format/layout.h"

#include <signal.h>

/* Registers the exit handlers, as early as can be, since the first one runs last. */
void ending_register(void);
/* Within the start's errand. */
void ending_start(void);

/* A later call corrects this one, as when a signal comes while exit() flushes; but nothing
 * overrides MPI_Abort. */
void ending_record(enum ending ending, int32_t code);
/* The same for an ending that may not come off. Snapshots resume by themselves. */
void ending_expect(enum ending ending, int32_t code);
void ending_did_not_come(void);
void ending_quick_exit_begins(int status);
/* exit() flushes the program's streams after the last snapshot. These say whether it has come that
 * far, and that the snapshot is to be written again before the journal is sealed. */
bool ending_has_begun(void);
void ending_revise(void);

/* For the handler of a deadly signal. False if the process is dying of an earlier one, and the
 * handler should only return. */
bool ending_by_signal(int number, bool is_fault);
/* For a thread that has crashed. If the program's destructors have run, it has only lived to do so
 * because inst is taking its time, so it waits for the exit. */
void ending_await_exit(void);
/* Whether the program has done all it will, and only inst is keeping the process. Its exit status
 * stands, whatever happens now. */
bool ending_is_past(int *status);

#endif
