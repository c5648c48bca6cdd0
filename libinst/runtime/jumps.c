/* Exceptions and longjmp leave calls without returning from them. The wrappers say where the
 * program lands, and what it has skipped is ended there and then. */
#include "runtime/region.h"
#include "runtime/stacks.h"

struct landing {
    int64_t mark;
    uintptr_t frame;
};

int64_t jump_mark(void)
{
    /* Before the start, the clock may be another. */
    return PEEK(session.state) == SESSION_ON ? clock_ticks() : 1;
}

static bool skips(struct landing landing, int64_t began_at, uintptr_t frame)
{
    return (landing.mark && began_at > landing.mark) || (frame && frame < landing.frame);
}

/* A worker's share is as far out as its own stack goes. */
static struct cell *outermost_skipped(const struct thread *self, struct landing landing)
{
    struct cell *outermost = NULL;
    for (struct cell *cell = PEEK(self->current);
         cell->outer && (cell->path->region.kind != KIND_OMP || cell->team); cell = cell->outer)
        if (skips(landing, cell->entered_at, cell->is_fold ? 0 : cell->frame))
            outermost = cell;
    return outermost;
}

static void leave_innermost(struct thread *self)
{
    struct cell *cell = PEEK(self->current);
    if (cell->team) {
        if (self->activity == ACTIVITY_WORKING)
            team_member_end(cell->team);
        team_end(cell->team);
    } else if (thread_lock()) {
        if (cell->path->region.kind == KIND_USER)
            self->jumped = cell;
        region_leave_unended(self, cell);
        thread_unlock(self, ACTIVITY_WORKING);
    }
}

void jump_taken(int64_t mark, uintptr_t frame)
{
    const struct landing landing = {mark, frame};
    struct thread *self = this_thread;
    if (mark) {
        signal_stack_note_jump(mark);
        errand_note_jump();
    }
    if (self && mark &&
        (self->activity == ACTIVITY_INSIDE || self->activity == ACTIVITY_INTERRUPTED)) {
        session_note(
            "a signal handler jumped out of inst itself; the region that was being entered "
            "or left may be wrong");
        thread_unlock(self, ACTIVITY_WORKING);
    }
    if (!self || !thread_is_free(self) || !PEEK(self->current))
        return;
    if (PEEK(self->waiting_since) && skips(landing, self->wait_started_at, self->wait_frame))
        wait_end();
    const struct cell *outermost = outermost_skipped(self, landing);
    for (const struct cell *left = NULL; outermost && left != outermost;) {
        left = PEEK(self->current);
        leave_innermost(self);
        if (PEEK(self->current) == left)
            break;
    }
}
