/* The public API: regions that the program marks itself. */
#include "include/inst.h"

#include "core/region.h"
#include "core/session.h"

/* Apart from their callers, so that those return at once when inst is off. */
__attribute__((noinline)) static void begin_named(const char *name)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    region_enter(self, &(struct region_id){.name = LIKELY(name) ? name : "", .kind = KIND_USER});
    thread_leave(self, ACTIVITY_WORKING);
}

static bool is_named(const struct cell *cell, const char *name)
{
    return cell && cell->outer && !cell->key && strncmp(cell->name, name, MAX_NAME_LENGTH) == 0;
}

static bool is_call(const struct cell *cell)
{
    return cell->path->region.kind == KIND_FUNCTION || cell->path->region.kind == KIND_MPI;
}

/* A destructor ends its region while an exception is on its way, before anything has said that the
 * calls within the region are over. */
static void end_beneath_calls(struct thread *self, const char *name)
{
    struct cell *cell = PEEK(self->current);
    while (cell->outer && is_call(cell))
        cell = cell->outer;
    if (is_named(cell, name) && region_unwind_to(self, cell))
        region_leave(self, cell);
    else if (!is_named(self->jumped, name))
        region_report(MISHAP_WRONG_END, name);
}

__attribute__((noinline)) static void end_named(const char *name)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    struct cell *cell = PEEK(self->current);
    name = LIKELY(name) ? name : "";
    if (LIKELY(is_named(cell, name)) || cell->is_fold)
        region_leave(self, cell);
    else
        end_beneath_calls(self, name);
    thread_leave(self, ACTIVITY_WORKING);
}

EXPORTED void inst_region_begin(const char *name)
{
    if (PEEK(process.state) != PROCESS_OFF)
        begin_named(name);
}

EXPORTED void inst_region_end(const char *name)
{
    if (PEEK(process.state) != PROCESS_OFF)
        end_named(name);
}
