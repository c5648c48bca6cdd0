/* Writes all that the process has measured so far to the journal. */
#ifndef INST_CORE_SNAPSHOT_H
#define INST_CORE_SNAPSHOT_H

#include "format/layout.h"

void snapshots_start(void);

/* These belong in an errand or the flusher. They take no lock, are safe in a signal handler, and
 * set errno on failure. */

/* Does nothing while another snapshot is being written, or after an ending. */
bool snapshot_write_running(void);
/* If the program `may_go_on`, as after a failed exec, running ones resume a second later. */
bool snapshot_write_ending(enum ending ending, int32_t code, bool may_go_on);
/* It did go on. */
void snapshots_go_on(void);

#endif
