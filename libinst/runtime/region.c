#include "runtime/region.h"

#include "include/inst.h"

enum mishap { MISHAP_WRONG_END, MISHAP_NO_END, MISHAP_COUNT };

static struct {
    atomic_flag claimed;
    char text[400];
} mishaps[MISHAP_COUNT];

static void append(char *text, size_t size, const char *more, size_t most)
{
    const size_t length = strlen(text), room = size - length - 1;
    memcpy(text + length, more, strnlen(more, most < room ? most : room));
}

/* The first of each kind is named. No formatting: this may run in a signal handler. */
static void report(enum mishap mishap, const char *name)
{
    static const char *const wording[][2] = {
        {"inst_region_end(\"",
         "\") did not match the innermost open region, and was ignored; so were any like it"},
        {"region \"", "\" was still open when the region around it ended, and was closed there; so "
                      "were any like it"},
    };
    if (atomic_flag_test_and_set(&mishaps[mishap].claimed))
        return;
    char *text = mishaps[mishap].text;
    append(text, sizeof mishaps[0].text, wording[mishap][0], SIZE_MAX);
    append(text, sizeof mishaps[0].text, name, 200);
    append(text, sizeof mishaps[0].text, wording[mishap][1], SIZE_MAX);
    session_note(text);
}

struct cell *region_look_up(struct thread *self, struct cell *outer, const struct region_id *region)
{
    struct slot *slot = PEEK(self->slot);
    const struct path *path = path_child(outer->path, region);
    struct cell *cell = !path                       ? NULL
                        : slot_cell(slot, path->id) ? slot_cell(slot, path->id)
                                                    : slot_add_cell(slot, path);
    if (outer->recent)
        outer->recent->successor = cell;
    return cell;
}

void region_leave_unended(struct thread *self, struct cell *cell)
{
    cell->folded = 0;
    if (cell == self->mpi_call)
        self->mpi_call = NULL;
    region_leave(self, cell);
}

bool region_unwind_to(struct thread *self, const struct cell *cell)
{
    const struct cell *at = PEEK(self->current);
    while (at && at != cell && cell_is_open(at) && at->path->region.kind != KIND_OMP)
        at = at->outer;
    if (at != cell)
        return false;
    for (struct cell *inner; (inner = PEEK(self->current)) != cell;) {
        if (inner->path->region.kind == KIND_USER)
            report(MISHAP_NO_END, inner->name);
        region_leave_unended(self, inner);
    }
    return true;
}

void region_begin_program(struct thread *self)
{
    cell_begin(self, PEEK(self->current), 1);
}

void region_settle(bool leave)
{
    struct thread *self = this_thread;
    if (!self || !thread_is_free(self) || !PEEK(self->current))
        return;
    const enum activity before = self->activity;
    thread_enter(self);
    if (session.counts && !leave)
        counting_read(self, clock_ticks());
    /* An idle worker's cell may be another thread's by now. */
    for (struct cell *cell = PEEK(self->current); leave && before == ACTIVITY_WORKING && cell;
         cell = cell->outer) {
        if (cell_is_open(cell))
            cell_end(self, cell);
        if (cell->open_span)
            BUMP(cell->open_span->time, clock_ticks());
        cell->open_span = NULL;
        cell->folded = 0;
    }
    thread_unlock(self, leave ? ACTIVITY_ENDED : before);
}

/* Apart from their callers, so that those return at once when inst is off. */
__attribute__((noinline)) static void begin_named(const char *name)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    region_enter(self, &(struct region_id){.name = LIKELY(name) ? name : "", .kind = KIND_USER});
    thread_unlock(self, ACTIVITY_WORKING);
}

static bool is_named(const struct cell *cell, const char *name)
{
    return cell && cell->outer && !cell->key && strncmp(cell->name, name, MAX_NAME_LENGTH) == 0;
}

static bool is_function(const struct cell *cell)
{
    return cell->path->region.kind == KIND_FUNCTION;
}

/* A destructor ends its region while an exception is on its way, before anything has said that the
 * calls within the region are over. */
static void end_beneath_calls(struct thread *self, const char *name)
{
    struct cell *cell = PEEK(self->current);
    while (cell->outer && (is_function(cell) || cell == self->mpi_call))
        cell = cell->outer;
    if (is_named(cell, name) && region_unwind_to(self, cell))
        region_leave(self, cell);
    else if (!is_named(self->jumped, name))
        report(MISHAP_WRONG_END, name);
}

__attribute__((noinline)) static void end_named(const char *name)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    struct cell *cell = PEEK(self->current);
    name = LIKELY(name) ? name : "";
    if (LIKELY(is_named(cell, name)) || cell->is_fold)
        region_leave(self, cell);
    else
        end_beneath_calls(self, name);
    thread_unlock(self, ACTIVITY_WORKING);
}

EXPORTED void inst_region_begin(const char *name)
{
    if (PEEK(session.state) != SESSION_OFF)
        begin_named(name);
}

EXPORTED void inst_region_end(const char *name)
{
    if (PEEK(session.state) != SESSION_OFF)
        end_named(name);
}

struct cell *mpi_call_begin(const char *name, uintptr_t frame)
{
    struct thread *self = thread_lock();
    if (!self)
        return NULL;
    struct cell *cell = self->mpi_call;
    /* One binding may be built on another, and MPI-IO on the collectives: only the outer call
     * counts. A call from no deeper than the open one shows that that one was left. */
    if (UNLIKELY(cell) && frame >= cell->frame && region_unwind_to(self, cell))
        region_leave_unended(self, cell);
    cell =
        self->mpi_call
            ? NULL
            : region_enter(self, &(struct region_id){.key = name, .name = name, .kind = KIND_MPI});
    if (cell) {
        cell->frame = frame;
        self->mpi_call = cell;
    }
    thread_unlock(self, ACTIVITY_WORKING);
    return cell;
}

void mpi_call_end(struct cell *call)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    if (LIKELY(self->mpi_call == call) &&
        (LIKELY(PEEK(self->current) == call) || region_unwind_to(self, call)))
        region_leave(self, call);
    self->mpi_call = NULL;
    thread_unlock(self, ACTIVITY_WORKING);
}

void mpi_call_add_bytes(struct cell *call, uint64_t bytes)
{
    BUMP(call->bytes, bytes);
    POKE(call->has_bytes, true);
}

void function_begin(const void *function, uintptr_t frame, const void *call_site)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    /* Stacks grow down. An inlined function has its container's frame and call site. */
    for (struct cell *open;
         is_function(open = PEEK(self->current)) &&
         (open->frame < frame ||
          (open->frame == frame && (open->call_site != call_site || open->key == function)));)
        region_leave(self, open);
    struct cell *cell =
        region_enter(self, &(struct region_id){.key = function, .kind = KIND_FUNCTION});
    if (cell) {
        cell->frame = frame;
        cell->call_site = call_site;
    }
    thread_unlock(self, ACTIVITY_WORKING);
}

void function_end(const void *function)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    struct cell *innermost = PEEK(self->current), *cell = innermost;
    while (cell && cell->key != function && !cell->is_fold)
        cell = cell->outer;
    if (cell && (LIKELY(cell == innermost) || region_unwind_to(self, cell)))
        region_leave(self, cell);
    thread_unlock(self, ACTIVITY_WORKING);
}
