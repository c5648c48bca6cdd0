#include "sources/mpi/mpi.h"

#include "core/occupation.h"
#include "core/region.h"
#include "core/session.h"
#include "core/sites.h"
#include "sources/mpi/matches.h"

/* In each thread. Calls within the open one are the library's own. */
struct calling {
    struct cell *_Atomic cell; /* of the open call, or NULL */
    const void *_Atomic return_address;
    _Atomic int64_t began_at;
    const char *awaited; /* the name of a call that may take the open one over */
    bool has_called;
    struct episode episode;
    struct call_scratch scratch;
};

static struct source source;
static _Atomic uint32_t calling_threads;

static inline struct calling *calling_of(const struct thread *self)
{
    return room_in(self, &source.per_thread);
}

static inline bool is_file_call(const char *name)
{
    return UNLIKELY(name[4] == 'F') && strncmp(name, "MPI_File_", 9) == 0;
}

static bool admit(struct calling *calling)
{
    if (!registry_start())
        return false;
    if (calling_threads++)
        registry_is_shared = true;
    return calling->has_called = true;
}

bool mpi_call_begin(struct mpi_call *call, const char *name, uintptr_t frame,
                    const void *return_address, bool is_binding)
{
    struct thread *self = session_enter();
    if (!self)
        return false;
    struct calling *calling = calling_of(self);
    struct cell *open = PEEK(calling->cell), *cell = NULL;
    /* One binding may be built on another, and MPI-IO on the collectives: only the outer call
     * counts. A call from no deeper than the open one shows that that one was left. */
    if (UNLIKELY(open) && frame >= open->frame && region_unwind_to(self, open))
        region_cut_short(self, open);
    if (!PEEK(calling->cell) && (LIKELY(calling->has_called) || admit(calling)))
        cell = region_enter(self, &(struct region_id){.key = name, .name = name, .kind = KIND_MPI});
    if (cell) {
        const int64_t now = cell->is_fold ? clock_ticks() : PEEK(cell->entered_at);
        cell->frame = frame;
        calling->awaited = is_binding ? name : NULL;
        POKE(calling->return_address, return_address);
        POKE(calling->began_at, now);
        PUBLISH(calling->cell, cell);
        thread_occupy(self, is_file_call(name) ? OCCUPATION_IO : OCCUPATION_MPI, now);
    } else if (!is_binding && calling->awaited == name) {
        calling->awaited = NULL;
        cell = PEEK(calling->cell);
    }
    *call = (struct mpi_call){.cell = cell,
                              .began_at = PEEK(calling->began_at),
                              .episode = &calling->episode,
                              .scratch = &calling->scratch};
    thread_leave(self, ACTIVITY_WORKING);
    return cell != NULL;
}

static inline struct caller *count_open_call(struct thread *self, int64_t now, bool has_returned)
{
    struct calling *calling = calling_of(self);
    const struct cell *cell = PEEK(calling->cell);
    const int64_t ticks = now > PEEK(calling->began_at) ? now - PEEK(calling->began_at) : 0;
    POKE(calling->cell, NULL);
    thread_occupy(self, OCCUPATION_OWN, now);
    registry_lock();
    struct caller *caller = caller_of(PEEK(self->lane), cell, PEEK(calling->return_address));
    if (LIKELY(caller)) {
        BUMP(caller->calls, 1);
        BUMP(caller->ticks, ticks);
        if (!has_returned)
            BUMP(caller->fruitless_ticks, ticks);
    }
    registry_unlock();
    return caller;
}

bool mpi_call_end(struct mpi_call *call)
{
    struct thread *self = session_enter();
    if (!self)
        return false;
    const struct calling *calling = calling_of(self);
    /* It may have been cut short, and another begun, as where a thread runs several tasks in turn.
     */
    if (LIKELY(PEEK(calling->cell) && PEEK(calling->began_at) == call->began_at)) {
        call->ended_at =
            LIKELY(PEEK(self->current) == call->cell) || region_unwind_to(self, call->cell)
                ? region_leave(self, call->cell)
                : clock_ticks();
        if (LIKELY(call->caller = count_open_call(self, call->ended_at, true)))
            return true;
    }
    thread_leave(self, ACTIVITY_WORKING);
    return false;
}

bool mpi_enter(void)
{
    return registry_buckets && session_enter();
}

void mpi_leave(void)
{
    thread_leave(this_thread, ACTIVITY_WORKING);
}

static bool start(const struct settings *settings)
{
    (void)settings;
    matches_use_rooms(&source.per_region, &source.per_lane);
    return true;
}

static void thread_start(struct thread *self)
{
    POKE(calling_of(self)->cell, NULL);
    calling_of(self)->has_called = false;
}

static void thread_stop(struct thread *self)
{
    if (!calling_of(self)->has_called)
        return;
    registry_lock();
    episode_close(&calling_of(self)->episode);
    registry_unlock();
}

static void cut_short(struct thread *self, struct cell *cell)
{
    if (cell == PEEK(calling_of(self)->cell))
        count_open_call(self, clock_ticks(), false);
}

/* So that a job which hangs says where. */
static void emit_open_calls(const struct snapshot *snapshot, uint32_t table)
{
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next) {
        const struct calling *calling = calling_of(thread);
        struct caller open = {.cell = calling->cell, .lane = thread->lane};
        const int64_t ticks = snapshot->now - calling->began_at;
        const double time = clock_seconds_per_tick() * (double)ticks;
        uint32_t keys[3];
        if (!thread->id || !open.cell || !open.lane || ticks < 0)
            continue;
        open.site = site_number(calling->return_address);
        if (caller_keys(snapshot, &open, keys))
            journal_put_values(
                snapshot->writer, table, &mpi_sites, keys,
                (double[]){[SITE_CALLS] = 1, [SITE_TIME] = time, [SITE_FRUITLESS_TIME] = time});
    }
}

static void emit(const struct snapshot *snapshot)
{
    traffic_emit_bytes(snapshot);
    if (!calling_threads)
        return;
    emit_open_calls(snapshot, traffic_emit(snapshot));
    episodes_emit(snapshot);
    matches_emit(snapshot);
}

static struct source source = {.name = "mpi",
                               .per_thread.size = sizeof(struct calling),
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = thread_stop,
                               .cut_short = cut_short,
                               .emit = emit};
SOURCE(source);
