/* Writes all that the process has measured so far to the journal. */
#ifndef INST_RUNTIME_SNAPSHOT_H
#define INST_RUNTIME_SNAPSHOT_H

#include "journal/layout.h"

/* Safe in a signal handler; call it with signals blocked. After one with an ending other than
 * exec, no more are written. On failure errno is set. */
bool snapshot_write(enum ending ending, int32_t code);

#endif
