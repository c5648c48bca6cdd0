#include "core/jumps.h"

#include "core/notes.h"
#include "core/process.h"
#include "core/region.h"
#include "core/shortcut.h"
#include "core/stacks.h"

int64_t jump_mark(void)
{
    /* Before the start, the clock may be another. */
    return PEEK(process.state) == PROCESS_ON ? clock_ticks() : 1;
}

/* A worker's share, or a task in its closing barrier, is as far out as its own stack goes. */
static const struct cell *outermost_skipped(const struct thread *self, struct landing landing)
{
    const struct cell *outermost = NULL;
    for (const struct cell *cell = PEEK(self->current); cell->outer && !cell->is_annex;
         cell = cell->outer)
        if (landing_skips(landing, PEEK(cell->entered_at), cell->is_fold ? 0 : cell->frame))
            outermost = cell;
    return outermost;
}

void jump_taken(struct landing landing)
{
    struct thread *self = this_thread;
    if (landing.mark) {
        signal_stack_note_jump(landing.mark);
        errand_note_jump();
    }
    if (self && landing.mark &&
        (self->activity == ACTIVITY_INSIDE || self->activity == ACTIVITY_INTERRUPTED)) {
        note_add("a signal handler jumped out of inst itself; the region that was being entered "
                 "or left may be wrong");
        thread_leave(self, ACTIVITY_WORKING);
    }
    if (!self || !thread_is_free(self) || !PEEK(self->current))
        return;
    /* An untimed call has no start to hold against the mark. */
    if (PEEK(self->taking.shortcut) && landing_skips(landing, INT64_MAX, self->taking.frame)) {
        const enum activity before = self->activity;
        thread_enter(self);
        shortcut_abandon(self);
        thread_leave(self, before);
    }
    EACH_SOURCE (source, jump)
        source->jump(self, landing);
    const struct cell *outermost = outermost_skipped(self, landing);
    if (!outermost)
        return;
    thread_enter(self);
    for (struct cell *left = NULL; left != outermost;) {
        left = PEEK(self->current);
        if (left->path->region.kind == KIND_USER)
            self->jumped = left;
        region_cut_short(self, left);
    }
    thread_leave(self, ACTIVITY_WORKING);
}
