#include "sources/mpi/mpi.h"

#include "core/occupation.h"
#include "core/region.h"
#include "core/session.h"
#include "core/source.h"

struct traffic {
    _Atomic uint64_t bytes;
    atomic_bool is_known;
};

static const struct column columns[] = {
    {"bytes", "bytes", COMBINE_SUM, COLUMN_OF_THREAD, false, true, "only MPI calls move bytes",
     NULL},
};
static const struct table table = {"mpi", BY(THREAD) | BY(REGION), columns, COUNT_OF(columns)};

static struct source source;

/* The thread's open call, or NULL. Those within it are the library's own. */
static struct cell **open_call(const struct thread *self)
{
    return room_in(self, &source.per_thread);
}

static inline bool is_file_call(const char *name)
{
    return UNLIKELY(name[4] == 'F') && strncmp(name, "MPI_File_", 9) == 0;
}

struct cell *mpi_call_begin(const char *name, uintptr_t frame)
{
    struct thread *self = session_enter();
    if (!self)
        return NULL;
    struct cell **open = open_call(self), *cell = NULL;
    /* One binding may be built on another, and MPI-IO on the collectives: only the outer call
     * counts. A call from no deeper than the open one shows that that one was left. */
    if (UNLIKELY(*open) && frame >= (*open)->frame && region_unwind_to(self, *open))
        region_cut_short(self, *open);
    if (!*open)
        cell = *open =
            region_enter(self, &(struct region_id){.key = name, .name = name, .kind = KIND_MPI});
    if (cell) {
        cell->frame = frame;
        thread_occupy(self, is_file_call(name) ? OCCUPATION_IO : OCCUPATION_MPI,
                      cell->is_fold ? clock_ticks() : cell->entered_at);
    }
    thread_leave(self, ACTIVITY_WORKING);
    return cell;
}

void mpi_call_end(struct cell *call)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    if (LIKELY(*open_call(self) == call) &&
        (LIKELY(PEEK(self->current) == call) || region_unwind_to(self, call)))
        thread_occupy(self, OCCUPATION_OWN, region_leave(self, call));
    else if (*open_call(self))
        thread_occupy(self, OCCUPATION_OWN, clock_ticks());
    *open_call(self) = NULL;
    thread_leave(self, ACTIVITY_WORKING);
}

void mpi_call_add_bytes(struct cell *call, uint64_t bytes)
{
    struct traffic *traffic = room_in(call, &source.per_region);
    BUMP(traffic->bytes, bytes);
    POKE(traffic->is_known, true);
}

static void forget_call(struct thread *self)
{
    *open_call(self) = NULL;
}

static void cut_short(struct thread *self, struct cell *cell)
{
    if (cell != *open_call(self))
        return;
    forget_call(self);
    thread_occupy(self, OCCUPATION_OWN, clock_ticks());
}

static void emit(const struct snapshot *snapshot)
{
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        for (uint32_t path = 0; lane->index < snapshot->lane_count && path < snapshot->path_count;
             path++) {
            const struct cell *cell = lane_cell(lane, path);
            const struct traffic *traffic = cell ? room_in(cell, &source.per_region) : NULL;
            if (traffic && PEEK(traffic->is_known))
                journal_put_values(snapshot->writer, number, &table,
                                   (uint32_t[]){snapshot->threads[lane->index], path},
                                   (double[]){(double)PEEK(traffic->bytes)});
        }
    }
}

static struct source source = {.name = "mpi",
                               .per_region.size = sizeof(struct traffic),
                               .per_thread.size = sizeof(struct cell *),
                               .thread_start = forget_call,
                               .cut_short = cut_short,
                               .emit = emit};
SOURCE(source);
