/* Event counts. Each thread has a meter, and each cell a ledger of the estimator, which decides
 * when the meter is read. This is what the source's files share. */
#ifndef INST_SOURCES_COUNTERS_STATE_H
#define INST_SOURCES_COUNTERS_STATE_H

#include "core/probes.h"
#include "core/source.h"
#include "core/threads.h"
#include "counters/meter.h"
#include "estimator/ledger.h"

/* In each thread's room; the work by group, the meter and the reader follow it. */
struct counting_thread {
    struct reader *reader;
    struct meter *meter;
    const struct lane *lane; /* whose account the reader has */
    uint64_t *work_by_group, work_before_turn;
    atomic_bool is_counting;
    int64_t last_wait;
    uint32_t new_flags; /* enum row_flag, from the reads for the current boundary */
};

/* In each cell's room; the ledger follows it. */
struct counting_cell {
    _Alignas(8) _Atomic uint32_t flags;
};

struct counting {
    struct room per_region, per_lane, per_thread;
    struct scheme scheme;
    const struct plan *plan;
    bool is_exact;
};
extern struct counting counting HIDDEN;

static inline struct counting_thread *counting_thread(const struct thread *thread)
{
    return room_in(thread, &counting.per_thread);
}

static inline struct counting_cell *counting_cell(const struct cell *cell)
{
    return room_in(cell, &counting.per_region);
}

static inline struct ledger *ledger_of(const struct cell *cell)
{
    return (struct ledger *)(counting_cell(cell) + 1);
}

static inline struct account *account_of(const struct lane *lane)
{
    return room_in(lane, &counting.per_lane);
}

#endif
