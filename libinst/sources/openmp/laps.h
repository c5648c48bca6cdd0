/* Imbalance at each barrier. A lap is a member's work from one barrier to the next, and the longest
 * sets the team's pace. If one member is always the slowest, the longest laps add up to its work.
 * What they add up to beyond that is imbalance that moves from thread to thread.
 *
 * Members post a lap only if it is long enough to repay writing to shared memory. Two boards take
 * turns, so the master can read and wipe one while the others fill the next. */
#ifndef INST_SOURCES_OPENMP_LAPS_H
#define INST_SOURCES_OPENMP_LAPS_H

#include "core/threads.h"

struct lap_boards {
    _Atomic int64_t longest[2], least_posted;
};

/* In each member's cell. */
struct laps {
    struct lap_boards *boards;
    struct laps *outer;  /* of the team around this one */
    int64_t begun, last; /* on the clock of work_so_far(); and the lap that has just ended */
    uint32_t barriers;
    bool is_master;
    _Atomic int64_t work, pace; /* the second is the master's sum of longest laps */
};

static inline int64_t work_so_far(const struct thread *self, int64_t now)
{
    return stopwatch_read(PEEK(self->occupied[OCCUPATION_OWN]), now) +
           stopwatch_read(PEEK(self->occupied[OCCUPATION_IO]), now);
}

static inline void laps_begin(struct laps *laps, struct lap_boards *boards, bool is_master,
                              const struct thread *self, int64_t now)
{
    laps->boards = boards;
    laps->is_master = is_master;
    laps->barriers = 0;
    laps->last = 0;
    laps->begun = work_so_far(self, now);
}

static inline void lap_arrive(struct laps *laps, const struct thread *self, int64_t now)
{
    const int64_t work = work_so_far(self, now), lap = laps->last = work - laps->begun;
    _Atomic int64_t *board = &laps->boards->longest[laps->barriers % 2];
    laps->begun = work;
    BUMP(laps->work, lap);
    if (laps->is_master || lap <= PEEK(laps->boards->least_posted))
        return;
    for (int64_t longest = PEEK(*board); lap > longest;)
        if (atomic_compare_exchange_weak(board, &longest, lap))
            break;
}

/* Tasks that ran in the barrier are work, but held nobody up. */
static inline void lap_depart(struct laps *laps, const struct thread *self, int64_t now)
{
    const int64_t work = work_so_far(self, now);
    _Atomic int64_t *board = &laps->boards->longest[laps->barriers++ % 2];
    BUMP(laps->work, work - laps->begun);
    laps->begun = work;
    if (!laps->is_master)
        return;
    const int64_t longest = PEEK(*board);
    if (longest)
        POKE(*board, 0);
    BUMP(laps->pace, longest > laps->last ? longest : laps->last);
}

#endif
