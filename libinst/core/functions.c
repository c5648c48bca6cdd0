#include "core/functions.h"

#include "core/region.h"
#include "core/session.h"

static bool is_function(const struct cell *cell)
{
    return cell->path->region.kind == KIND_FUNCTION;
}

void function_begin(const void *function, uintptr_t frame, const void *call_site)
{
    struct thread *self = session_enter();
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
    thread_leave(self, ACTIVITY_WORKING);
}

void function_end(const void *function)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    struct cell *innermost = PEEK(self->current), *cell = innermost;
    while (cell && cell->key != function && !cell->is_fold)
        cell = cell->outer;
    if (cell && (LIKELY(cell == innermost) || region_unwind_to(self, cell)))
        region_leave(self, cell);
    thread_leave(self, ACTIVITY_WORKING);
}
