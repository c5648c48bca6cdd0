/* Entering and leaving regions: the hot path. It takes no lock and allocates nothing, except on a
 * thread's first visit to a path. */
#ifndef INST_RUNTIME_REGION_H
#define INST_RUNTIME_REGION_H

#include "runtime/counting.h"
#include "runtime/samples.h"

#include <string.h>

struct cell *region_look_up(struct thread *self, struct cell *outer,
                            const struct region_id *region);
/* Leaves the regions inside `cell` that were never ended. False if `cell` is not open. */
bool region_unwind_to(struct thread *self, const struct cell *cell);
/* Leaves the innermost region, whose end will never come. */
void region_leave_unended(struct thread *self, struct cell *cell);
void region_begin_program(struct thread *self);
/* Before the last snapshot: leaves the calling thread's open regions, or only reads its counters.
 */
void region_settle(bool leave);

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

/* Starts the cell's clock and counts, with the weight that counting_draw() gave. */
static inline void cell_begin(struct thread *self, struct cell *cell, uint32_t weight)
{
    if (UNLIKELY(session.samples))
        samples_mark(self);
    int64_t now = 0;
    if (session.counts) {
        PEEK(self->slot)->entries++;
        /* Drawn or not: an entry after a pause must not stand for others that followed none. */
        if (weight != 1 && counting_is_stale(self, now = clock_ticks()))
            weight = 1;
        if (weight) {
            counting_begin_read(self, cell, weight);
            now = clock_ticks();
            POKE(self->read_at, now);
            POKE(cell->values_read_at, now);
        } else {
            counting_keep_totals(self, cell);
        }
    } else {
        now = clock_ticks();
    }
    cell->entered_at = now;
    BUMP(cell->calls, 1);
    BUMP(cell->time, -now);
    PUBLISH(self->current, cell);
}

/* Stops them. The caller sets `current`. */
static inline int64_t cell_end(struct thread *self, struct cell *cell)
{
    const int64_t now = clock_ticks();
    BUMP(cell->time, now > cell->entered_at ? now : cell->entered_at);
    if (session.counts)
        counting_end(self, cell, now);
    if (UNLIKELY(session.samples))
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
        cell_begin(self, cell, counting_draw(self, cell));
    }
    return cell;
}

/* Leaves the thread's innermost region. */
static inline void region_leave(struct thread *self, struct cell *cell)
{
    if (UNLIKELY(cell->is_fold && cell->folded)) {
        cell->folded--;
        return;
    }
    cell_end(self, cell);
    POKE(self->current, cell->outer);
}

#endif
