/* The record of an operating-system thread: where it is now. Records are used again and never
 * freed, since a snapshot may be reading them. */
#ifndef INST_CORE_THREADS_H
#define INST_CORE_THREADS_H

#include "core/lanes.h"
#include "core/quiet.h"

enum activity {
    ACTIVITY_ENDED, /* and in any child, where the kernel has wiped the record */
    ACTIVITY_WORKING,
    ACTIVITY_INSIDE,      /* in inst itself, where signals are postponed */
    ACTIVITY_WAITING,     /* for other threads */
    ACTIVITY_INTERRUPTED, /* inside, by a signal that could not wait */
};

enum occupation {
    OCCUPATION_OWN, /* the program's own code, and any call that inst does not follow */
    OCCUPATION_MPI,
    OCCUPATION_OPENMP, /* waiting for other threads, or for work */
    OCCUPATION_IO,
    OCCUPATION_COUNT,
};

/* A thread's part in core/shortcut.h. */
struct taking {
    struct shortcut *_Atomic shortcut; /* of the call under way, or NULL */
    _Atomic int64_t since;             /* 0 if that is untimed, until a pulse finds it */
    uintptr_t frame;
    uint64_t calls, random;
    int64_t reviewed_at, own_kept;
};

/* The sources' rooms follow it. */
struct thread {
    struct cell *_Atomic current;
    struct lane *_Atomic lane;
    volatile uint32_t activity;
    _Atomic pid_t id;              /* 0 while this record is free */
    _Atomic int64_t waiting_since; /* 0 unless in a wait within an open region */
    const struct cell *jumped;     /* the last user region that a jump has left */
    enum occupation occupation;
    stopwatch occupied[OCCUPATION_COUNT];
    int64_t accounts_due;
    /* There is nothing to mark while the word that the first points to equals the second. */
    const uint64_t *samples_head;
    uint64_t samples_marked;
    struct taking taking;
    char *stacks;
    struct thread *next;
};

extern THREAD_LOCAL struct thread *this_thread HIDDEN;

/* A record for the calling thread, or NULL. */
struct thread *threads_claim(void);
/* The newest record, free or not; `next` leads to the older ones. */
struct thread *threads_newest(void);

static inline bool thread_is_free(const struct thread *self)
{
    return self->activity == ACTIVITY_WORKING || self->activity == ACTIVITY_WAITING;
}

/* For work that was timed. What it took beyond `most` was time off the processor. */
static inline void thread_add_upkeep(const struct thread *self, int64_t ticks, int64_t most)
{
    struct lane *lane = PEEK(self->lane);
    if (lane && ticks > 0)
        BUMP(lane->upkeep, ticks < most ? ticks : most);
}

/* The thread is inside inst between these. */
static inline void thread_enter(struct thread *self)
{
    self->activity = ACTIVITY_INSIDE;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void thread_leave(struct thread *self, enum activity next)
{
    atomic_signal_fence(memory_order_seq_cst);
    self->activity = next;
    if (UNLIKELY(postponed_signals))
        signals_resume();
}

#endif
