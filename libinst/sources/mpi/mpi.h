/* MPI calls as regions, and the way to what else is kept of them. Harmless when inst is not
 * measuring. */
#ifndef INST_SOURCES_MPI_MPI_H
#define INST_SOURCES_MPI_MPI_H

#include "core/region.h"
#include "sources/mpi/episodes.h"

/* Memory that a thread's calls may use. It is never given back, since MPI may still be using it. */
struct call_scratch {
    void *memory;
    size_t capacity;
};

enum { RECENT_CALLER_BITS = 6 };

/* In each thread. Calls within the open one are the library's own. */
struct calling {
    struct cell *_Atomic cell; /* of the open call, unless that takes a shortcut; or NULL */
    const void *_Atomic return_address;
    _Atomic int64_t began_at;
    const char *awaited; /* the name of a call that may take the open one over */
    bool has_called;
    struct episode episode;
    struct call_scratch scratch;
    struct caller *recent[1 << RECENT_CALLER_BITS]; /* a direct-mapped cache, for shortcuts */
};
extern size_t calling_offset HIDDEN;

/* What a function's frequent calls may leave out. */
enum timing { TIMING_FULL, TIMING_EXACT, TIMING_ANY };

struct mpi_call {
    struct calling *calling;
    struct cell *cell;     /* NULL if it takes a shortcut */
    struct caller *caller; /* known once it has ended */
    /* It may have no moments, and its ticks may stand for other calls too. */
    struct call_time time;
};

static inline struct calling *calling_of(const struct thread *self)
{
    return (struct calling *)((char *)self + calling_offset);
}

static inline struct caller **recent_caller(struct calling *calling, const void *return_address)
{
    return &calling->recent[(uint32_t)(uintptr_t)return_address * UINT32_C(0x9e3779b9) >>
                            (32 - RECENT_CALLER_BITS)];
}

/* How long the call itself took, or if it went untimed, how long its like do. */
static inline int64_t mpi_call_length(const struct mpi_call *call)
{
    return call->time.ended_at ? call->time.ended_at - call->time.began_at
                               : call->caller->shortcut.pace.usual;
}

/* The parts of the next two for a call that takes no shortcut. */
bool mpi_call_begin_fully(struct mpi_call *call, const char *name, uintptr_t frame,
                          const void *return_address, bool is_binding);
bool mpi_call_end_fully(struct mpi_call *call, enum timing timing);

/* Enters the call whose name is this static string. `frame` is an address on the stack that lives
 * as long as the call. False if it is not being measured. With `is_binding`, the next call of that
 * name within it takes it over, and is given true as well. */
static ALWAYS_INLINE bool mpi_call_begin(struct mpi_call *call, const char *name, uintptr_t frame,
                                         const void *return_address, bool is_binding)
{
    struct thread *self = this_thread;
    if (UNLIKELY(!self || self->activity != ACTIVITY_WORKING))
        return mpi_call_begin_fully(call, name, frame, return_address, is_binding);
    struct calling *calling = calling_of(self);
    struct caller *caller = *recent_caller(calling, return_address);
    thread_enter(self);
    if (!caller || caller->record.key != (uintptr_t)return_address || caller->name != name ||
        caller->outer != PEEK(self->current) || !shortcut_is_open(self, &caller->shortcut)) {
        thread_leave(self, ACTIVITY_WORKING);
        return mpi_call_begin_fully(call, name, frame, return_address, is_binding);
    }
    call->calling = calling;
    call->cell = NULL;
    call->caller = caller;
    calling->awaited = is_binding ? name : NULL;
    BUMP(caller->calls, 1);
    BUMP(caller->shortcut.cell->calls, 1);
    BUMP(caller->shortcut.cell->shortcuts, 1);
    samples_mark(self);
    shortcut_begin(self, &caller->shortcut, frame);
    thread_leave(self, ACTIVITY_WORKING);
    return true;
}

/* Leaves it, and counts it at its site. If this gives true, mpi_leave() is due. */
static ALWAYS_INLINE bool mpi_call_end(struct mpi_call *call, enum timing timing)
{
    if (call->cell)
        return mpi_call_end_fully(call, timing);
    struct thread *self = this_thread;
    if (UNLIKELY(!self || self->activity != ACTIVITY_WORKING ||
                 PEEK(self->taking.shortcut) != &call->caller->shortcut))
        return false;
    thread_enter(self);
    samples_mark(self);
    shortcut_end(self, &call->caller->shortcut, &call->time);
    if (call->time.ended_at)
        cell_note_length(call->caller->shortcut.cell, call->time.ended_at - call->time.began_at);
    return true;
}

/* Between these the thread is inside inst, and may lock the registry. */
bool mpi_enter(void);

static inline void mpi_leave(void)
{
    thread_leave(this_thread, ACTIVITY_WORKING);
}

#endif
