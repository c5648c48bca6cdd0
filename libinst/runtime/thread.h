/* What belongs to an operating-system thread: its counters, and where it is now. */
#ifndef INST_RUNTIME_THREAD_H
#define INST_RUNTIME_THREAD_H

#include "counters/meter.h"
#include "runtime/quiet.h"
#include "runtime/session.h"
#include "runtime/slot.h"
#include "support/clock.h"

#include <sched.h>

enum activity {
    ACTIVITY_ENDED, /* and in any child, where the kernel has wiped the record */
    ACTIVITY_WORKING,
    ACTIVITY_INSIDE,      /* in inst itself, where signals are postponed */
    ACTIVITY_WAITING,     /* in the OpenMP runtime */
    ACTIVITY_INTERRUPTED, /* inside, by a signal that could not wait */
};

/* The turn that a thread is in. */
struct rotation {
    const struct cell *pacer;    /* the region whose entries end turns */
    const struct cell *borrower; /* one that has another group for the moment */
    size_t group;
    uint64_t began_with; /* the pacer's entries until then */
    int64_t began_at, overdue_at;
};

struct thread {
    struct cell *_Atomic current;
    struct slot *_Atomic slot;
    volatile uint32_t activity;
    uint64_t random;
    _Atomic int64_t read_at;
    _Atomic uint64_t *totals;
    struct meter *meter;
    struct rotation rotation;
    int64_t switch_cost; /* ticks, on recent average; 0 before the first */
    /* Counts and ticks between the reads of sampled entries: the usual rate of this thread. */
    uint64_t *usual, *usual_ticks;

    _Atomic int64_t waiting_since; /* 0 unless in a wait within an open region */
    int64_t wait_started_at, last_wait;
    bool read_before_wait;
    uintptr_t wait_frame;

    struct cell *mpi_call;     /* the open one; those within it are the library's own */
    const struct cell *jumped; /* the last user region that a jump has left */

    struct sample_source *sources; /* per sampled event */
    _Atomic uint32_t sampler_pins;
    char *stacks;
    struct thread *next;
    _Atomic pid_t id; /* 0 while this record is free */
};

extern THREAD_LOCAL struct thread *this_thread HIDDEN;

/* These give the calling thread its record, or NULL. A worker has no slot yet. */
struct thread *thread_attach(void);
struct thread *thread_attach_worker(void);
/* For the thread that starts the session, within its errand. It has no signal stack yet. */
struct thread *thread_attach_first(void);
void thread_release(struct thread *self);
/* The newest record, free or not; `next` leads to the older ones. */
struct thread *threads_newest(void);

static inline bool thread_is_free(const struct thread *self)
{
    return self->activity == ACTIVITY_WORKING || self->activity == ACTIVITY_WAITING;
}

static inline void thread_enter(struct thread *self)
{
    self->activity = ACTIVITY_INSIDE;
    atomic_signal_fence(memory_order_seq_cst);
}

/* The calling thread, marked as inside inst until thread_unlock(); NULL if it must not be measured
 * now. */
static inline struct thread *thread_lock(void)
{
    struct thread *self = this_thread;
    if (UNLIKELY(!self) && (PEEK(session.state) == SESSION_OFF || !(self = thread_attach())))
        return NULL;
    if (UNLIKELY(self->activity != ACTIVITY_WORKING))
        return NULL;
    thread_enter(self);
    return self;
}

static inline void thread_unlock(struct thread *self, enum activity next)
{
    atomic_signal_fence(memory_order_seq_cst);
    self->activity = next;
    if (UNLIKELY(postponed_signals))
        signals_resume();
}

static inline uint32_t thread_random(struct thread *self)
{
    self->random = self->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(self->random >> 32);
}

#endif
