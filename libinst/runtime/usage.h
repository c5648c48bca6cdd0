/* What the kernel keeps for every process anyway: CPU time, faults, queueing and migrations. */
#ifndef INST_RUNTIME_USAGE_H
#define INST_RUNTIME_USAGE_H

#include "runtime/thread.h"

/* What the process used up to here, loading and inst's own start, is left out. */
void usage_start(void);
void usage_thread_started(void);
void usage_thread_ended(const struct thread *self);
/* Safe in a signal handler. What needs a file per thread is only read if `thorough`. */
struct journal_writer;
void usage_fill(struct journal_writer *writer, struct rank_record *record, bool thorough);

#endif
