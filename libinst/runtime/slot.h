/* A slot holds the results of one thread number. Threads come and go; the next thread with the
 * same place in the same master's team carries on in the same slot. */
#ifndef INST_RUNTIME_SLOT_H
#define INST_RUNTIME_SLOT_H

#include "runtime/paths.h"
#include "runtime/shared.h"

/* A sum of durations in one word, so that a snapshot never sees half an update: the start is
 * subtracted on entry and the end added on exit. It is negative while running. */
typedef _Atomic int64_t stopwatch;

static inline int64_t stopwatch_read(int64_t value, int64_t now)
{
    return value >= 0 ? value : value + now > 0 ? value + now : 0;
}

/* The elapsed time of a parallel region's entries with one team size. */
struct span {
    struct span *next;
    uint32_t size;
    stopwatch time;
};

/* Sums over the entries whose counters were read by chance, each weighted by 1/chance. */
struct subset {
    _Atomic uint64_t entries;
    _Atomic double weight, spread; /* sums of w and w(w-1) */
    struct subset_sums {
        _Atomic double weighted, cross, square; /* sums of wx, w(w-1)x and w(w-1)xx */
    } sums[];
};

/* Sums over the unusually long entries of a region that is read on a subset. */
struct outliers {
    _Atomic uint64_t entries;
    _Atomic double vague_work; /* with rotation: of those that are left out of the sums */
    struct outlier_sums {
        _Atomic double count, variance;
    } sums[];
};

/* What a cell has had of one group. */
struct dealt {
    uint64_t entries;
    uint32_t place, weight; /* of the next entry to draw, in the cycle; of the last pair */
    bool was_odd;           /* the last entry's number */
};

/* One slot's record of one path. */
struct cell {
    const void *key;
    const char *name;
    struct cell *outer;     /* where the thread returns to */
    struct cell *recent;    /* the child entered last */
    struct cell *successor; /* the sibling entered after this one last time */
    stopwatch time;
    _Atomic uint64_t calls;
    int64_t entered_at;

    const struct path *path;
    uint32_t chance;         /* of reading the counters, out of 2^32 - 1 */
    uint32_t period;         /* 1 / chance */
    _Atomic uint32_t weight; /* of the open entry; 0 if its counters were not read */
    _Atomic uint32_t flags;
    _Atomic uint32_t version; /* of runtime/seqlock.h, for the counts */
    uint32_t folded;          /* entries open within a fold */
    bool is_hot, is_fold;
    _Atomic bool has_bytes;
    int64_t long_after; /* an entry that lasts longer is always accounted for */
    _Atomic int64_t values_read_at;
    _Atomic uint64_t reads, certain,
        uncertain; /* entries counted for sure, and by chance or not at all */
    _Atomic uint64_t bytes;
    _Atomic int64_t waited;

    uintptr_t frame; /* on the stack, of the function or wrapper that the entry lasts for; or 0 */
    const void *call_site;
    struct team *team; /* of a parallel region's master, like the next three */
    struct span *_Atomic spans, *open_span;
    int64_t team_started_at;
    struct cell *_Atomic late; /* tasks that ran in the region's closing barrier */
    struct cell *waits;        /* only paces the groups, and is never reported */
    struct subset *_Atomic subset;
    struct outliers *_Atomic outliers;
    struct dealt *dealt;        /* per group, if they rotate */
    uint32_t group, groups_met; /* of the open entry; how many it has had */
    uint64_t next_draw;         /* no entry before this one is drawn */
    int64_t first_entered_at;
    bool has_held_turns; /* a region within it has been the pacer */
    /* The meter's totals at entry, then the sums over certain entries. */
    _Atomic uint64_t values[];
};

static inline bool cell_is_open(const struct cell *cell)
{
    return PEEK(cell->time) < 0;
}

/* Of a cell that is not open. */
static inline double cell_mean_ticks(const struct cell *cell)
{
    const uint64_t calls = PEEK(cell->calls);
    return calls ? (double)PEEK(cell->time) / (double)calls : 0;
}

enum { CELLS_PER_PAGE = 256 };

struct slot {
    struct slot *next;
    struct slot *master;    /* NULL unless this is a team's worker */
    uint32_t depth, number; /* how many teams the master had open, and the place in this one */
    uint32_t index;         /* in order of creation */
    bool is_taken;
    struct thread *_Atomic owner;
    uint32_t open_teams;
    uint32_t hot_cells;
    uint64_t entries, reads;
    struct cell *_Atomic *_Atomic pages[MAX_PATHS / CELLS_PER_PAGE + 1];
};

/* These return NULL when memory runs out. */
struct slot *slot_for_worker(struct slot *master, uint32_t depth, uint32_t number);
struct slot *slot_take(void);
void slot_give_back(struct slot *slot);
struct cell *cell_create(const struct path *path);
struct cell *slot_add_cell(struct slot *slot, const struct path *path);

static inline struct cell *slot_cell(const struct slot *slot, uint32_t path)
{
    struct cell *_Atomic *page =
        atomic_load_explicit(&slot->pages[path / CELLS_PER_PAGE], memory_order_acquire);
    return page ? atomic_load_explicit(&page[path % CELLS_PER_PAGE], memory_order_acquire) : NULL;
}

/* The newest slot; `next` leads to the older ones. */
struct slot *slots_newest(void);
/* Gives each slot from `newest` on, by its index, the thread number to report. */
void slots_number(const struct slot *newest, uint32_t *threads);

#endif
