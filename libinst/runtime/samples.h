/* Collects the threads' samples by region and address. */
#ifndef INST_RUNTIME_SAMPLES_H
#define INST_RUNTIME_SAMPLES_H

#include "runtime/thread.h"

void samples_open(struct thread *self);
void samples_close(struct thread *self);
/* Call before the thread's region changes: pending samples belong to the one it is in. */
void samples_drain(struct thread *self);
/* These two are safe in a signal handler. */
void samples_drain_all(void);
/* Adds the sampled events, then the samples of slots and paths that the snapshot has. */
void samples_put(struct journal_writer *writer, uint32_t slots, uint32_t paths);

#endif
