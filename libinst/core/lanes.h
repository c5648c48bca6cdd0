/* A lane holds the results of one thread number, in a cell for each path. Threads come and go; the
 * next thread with the same place in the same master's team, or else with the same start function,
 * carries on in the same lane. Only its owner writes to a lane, and snapshots read it meanwhile. */
#ifndef INST_CORE_LANES_H
#define INST_CORE_LANES_H

#include "core/paths.h"
#include "support/shared.h"

/* A sum of durations in one word, so that a snapshot never sees half an update: the start is
 * subtracted on entry and the end added on exit. It is negative while running. */
typedef _Atomic int64_t stopwatch;

static inline int64_t stopwatch_read(int64_t value, int64_t now)
{
    return value >= 0 ? value : value + now > 0 ? value + now : 0;
}

/* The sources' rooms follow it. */
struct cell {
    /* Copied from the path, to be found quickly. */
    const void *key;
    const char *name;
    struct cell *outer;     /* where the thread returns to */
    struct cell *recent;    /* the child entered last */
    struct cell *successor; /* the sibling entered after this one last time */
    stopwatch time;
    _Atomic uint64_t calls, shortcuts; /* the second are calls that the counters never saw */
    _Atomic int64_t entered_at, longest;

    const struct path *path;
    _Atomic int64_t waited;
    int64_t lingered; /* a master's waits for its team, after `time` has stopped */
    uintptr_t frame;  /* on the stack, of the function or wrapper that the entry lasts for; or 0 */
    const void *call_site;
    /* Work for this region after its entry has ended, as tasks in a closing barrier are. */
    struct cell *_Atomic annex;
    uint32_t folded; /* entries open within a fold */
    bool is_fold, is_annex;
};

static inline bool cell_is_open(const struct cell *cell)
{
    return PEEK(cell->time) < 0;
}

static inline bool cell_has_entries(const struct cell *cell)
{
    return cell && PEEK(cell->calls) > 0;
}

enum { CELLS_PER_PAGE = 256 };

/* How much of one of a lane's totals the time axis has seen. */
struct credit {
    double seen;
    bool was_idle;
};

/* The sources' rooms follow it. */
struct lane {
    struct lane *next;
    struct lane *master;        /* NULL unless this is a team's worker */
    uint32_t depth, number;     /* how many teams the master had open, and the place in this one */
    uint32_t index;             /* in order of creation */
    const void *start_function; /* of its plain threads, if known */
    bool is_taken;
    atomic_bool has_regions, is_idle; /* the kernel's accounts decide the second */
    int64_t created_at;
    _Atomic int64_t attaching; /* the nanoseconds that it took to start and end its threads */
    _Atomic int64_t upkeep;    /* the ticks of inst's work for them that go to no region */
    struct credit time_on_axis;
    struct thread *_Atomic owner;
    struct cell *_Atomic *_Atomic pages[MAX_PATHS / CELLS_PER_PAGE + 1];
};

/* These return NULL when memory runs out. */
struct lane *lane_for_worker(struct lane *master, uint32_t depth, uint32_t number);
struct lane *lane_take(const void *start_function);
struct cell *lane_add_cell(struct lane *lane, const struct path *path);
struct cell *cell_add_annex(struct cell *cell);
void lane_give_back(struct lane *lane);

/* Neither the main thread's nor a team's. */
static inline bool lane_is_plain(const struct lane *lane)
{
    return !lane->master && lane->index != 0;
}

static inline struct cell *lane_cell(const struct lane *lane, uint32_t path)
{
    struct cell *_Atomic *page =
        atomic_load_explicit(&lane->pages[path / CELLS_PER_PAGE], memory_order_acquire);
    return page ? atomic_load_explicit(&page[path % CELLS_PER_PAGE], memory_order_acquire) : NULL;
}

static inline struct cell *lane_cell_for(struct lane *lane, const struct path *path)
{
    struct cell *cell = lane_cell(lane, path->id);
    return LIKELY(cell) ? cell : lane_add_cell(lane, path);
}

/* The newest lane; `next` leads to the older ones. */
struct lane *lanes_newest(void);
/* Gives each lane from `newest` on, by its index, the thread number to report. */
void lanes_number(const struct lane *newest, uint32_t *threads);

#endif
