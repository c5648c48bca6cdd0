/* Makes the calling thread a measured one, until it ends. */
#ifndef INST_CORE_ATTACH_H
#define INST_CORE_ATTACH_H

#include "core/threads.h"

/* These give the thread its record, or NULL. A worker has no lane until it joins a team. */
struct thread *thread_attach(const void *start_function);
struct thread *thread_attach_worker(void);
/* For the thread that starts the session, within its errand. It has no signal stack yet. */
struct thread *thread_attach_first(void);
/* Starts the first thread's row for the program; thread_attach() does so for the others. */
void thread_begin_program(struct thread *self);
/* For a plain thread that turns out to be a team's worker. It must be inside inst. */
void thread_give_up_lane(struct thread *self);
void thread_release(struct thread *self);
/* Whether the thread is being attached, which can run an instrumented malloc, or has ended. */
bool thread_is_barred(void);

#endif
