/* Entering and leaving regions: the hot path. It takes no lock and allocates nothing, except on a
 * thread's first visit to a path. The thread must be inside inst. */
#ifndef INST_CORE_REGION_H
#define INST_CORE_REGION_H

#include "core/probes.h"
#include "core/threads.h"
#include "support/clock.h"

#include <string.h>

struct cell *region_look_up(struct thread *self, struct cell *outer,
                            const struct region_id *region);
/* Leaves the regions inside `cell` that were never ended. False if `cell` is not open. */
bool region_unwind_to(struct thread *self, const struct cell *cell);
/* Leaves the innermost region, whose end will never come. */
void region_cut_short(struct thread *self, struct cell *cell);
/* For a thread that is ending, and will never finish what it was doing inside inst. */
void region_recover(struct thread *self);
/* Before the last snapshot, from outside inst: leaves the calling thread's open regions, or only
 * reads its counters. */
void region_settle(bool leave);

enum mishap { MISHAP_WRONG_END, MISHAP_NO_END, MISHAP_COUNT };
/* Notes the first of each kind. */
void region_report(enum mishap mishap, const char *name);

static inline bool cell_is(const struct cell *cell, const struct region_id *region)
{
    return cell && cell->key == region->key &&
           (region->kind != KIND_USER || strcmp(cell->name, region->name) == 0);
}

/* Programs repeat themselves, so the sibling that came next last time is tried first. */
static inline struct cell *region_find(struct thread *self, struct cell *outer,
                                       const struct region_id *region)
{
    struct cell *guess = outer->recent ? outer->recent->successor : NULL;
    return outer->recent =
               LIKELY(cell_is(guess, region)) ? guess : region_look_up(self, outer, region);
}

/* Starts the cell's clock and counts. `draw` is NULL but for member `number` of a team. */
static inline void cell_begin(struct thread *self, struct cell *cell, const struct team_draw *draw,
                              uint32_t number)
{
    samples_mark(self);
    int64_t now = clock_ticks();
    if (counters_are_on)
        now = draw ? counters_enter_drawn(self, cell, draw, number, now)
                   : counters_enter(self, cell, now);
    POKE(cell->entered_at, now);
    BUMP(cell->calls, 1);
    BUMP(cell->time, -now);
    PUBLISH(self->current, cell);
}

static inline void cell_note_length(struct cell *cell, int64_t ticks)
{
    if (UNLIKELY(ticks > PEEK(cell->longest)))
        POKE(cell->longest, ticks);
}

/* Stops them. The caller sets `current`. */
static inline int64_t cell_end(struct thread *self, struct cell *cell)
{
    const int64_t now = clock_ticks(), entered_at = PEEK(cell->entered_at);
    BUMP(cell->time, now > entered_at ? now : entered_at);
    cell_note_length(cell, now - entered_at);
    if (counters_are_on)
        counters_leave(self, cell, now);
    samples_mark(self);
    return now;
}

static inline struct cell *region_enter(struct thread *self, const struct region_id *region)
{
    struct cell *outer = PEEK(self->current);
    if (UNLIKELY(outer->is_fold)) {
        outer->folded++;
        BUMP(outer->calls, 1);
        return outer;
    }
    struct cell *cell = region_find(self, outer, region);
    if (LIKELY(cell)) {
        cell->outer = outer;
        cell_begin(self, cell, NULL, 0);
    }
    return cell;
}

/* Leaves the thread's innermost region, and returns when. */
static inline int64_t region_leave(struct thread *self, struct cell *cell)
{
    if (UNLIKELY(cell->is_fold && cell->folded)) {
        cell->folded--;
        return clock_ticks();
    }
    const int64_t now = cell_end(self, cell);
    PUBLISH(self->current, cell->outer);
    return now;
}

#endif
