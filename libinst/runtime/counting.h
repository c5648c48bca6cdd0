/* Reading counters at region boundaries, within the overhead budget. docs/overhead.md explains
 * the method. */
#ifndef INST_RUNTIME_COUNTING_H
#define INST_RUNTIME_COUNTING_H

#include "runtime/rotation.h"

/* After this many times `affordable` without a read, the next entry is read whatever its chance,
 * so that a long entry that was not read always has a recent reading before it. */
enum { STALE_AFTER = 4 };

/* Measures what a read costs and counts. */
void counting_calibrate(struct thread *self);
/* Brings the thread's totals up to date. */
bool counting_read(struct thread *self, int64_t now);
/* Drops what was counted since the last read. */
void counting_drop(struct thread *self, int64_t now);
void counting_switch(struct thread *self, struct cell *cell, size_t group);
void counting_begin_read(struct thread *self, struct cell *cell, uint32_t weight);
void counting_end_read(struct thread *self, struct cell *cell, int64_t now);

/* Decides on this entry: 0 to leave the counters unread, else the number of entries it stands for.
 */
static inline uint32_t counting_draw(struct thread *self, struct cell *cell)
{
    if (UNLIKELY(session.rotates))
        return rotation_draw(self, cell);
    return LIKELY(cell->period == 1) || thread_random(self) <= cell->chance ? cell->period : 0;
}

static inline int64_t counting_switch_cost(const struct thread *self)
{
    return self->switch_cost ? self->switch_cost : 8 * session.read_cost;
}

static inline void counting_use_group(struct thread *self, struct cell *cell, size_t group)
{
    if (UNLIKELY(group != self->meter->group))
        counting_switch(self, cell, group);
    cell->group = (uint32_t)group;
}

static inline void counting_keep_totals(const struct thread *self, struct cell *cell)
{
    const _Atomic uint64_t *totals = self->totals;
    for (size_t i = 0, width = session.width; i < width; i++)
        POKE(cell->values[i], PEEK(totals[i]));
    POKE(cell->values_read_at, PEEK(self->read_at));
}

static inline bool counting_is_stale(const struct thread *self, int64_t now)
{
    return now - PEEK(self->read_at) > STALE_AFTER * session.affordable;
}

static inline void counting_end(struct thread *self, struct cell *cell, int64_t now)
{
    if (PEEK(cell->weight) || UNLIKELY(now - cell->entered_at > cell->long_after))
        counting_end_read(self, cell, now);
    else
        BUMP(cell->uncertain, 1);
}

#endif
