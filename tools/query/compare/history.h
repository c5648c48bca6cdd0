/* A comparison as a history: each region's trend, and the runs at which it changed.
 *
 * Times are without MPI's start-up and end, which vary more than most programs do. Partial runs and
 * repeats do not count. */
#ifndef INST_TOOLS_QUERY_COMPARE_HISTORY_H
#define INST_TOOLS_QUERY_COMPARE_HISTORY_H

#include "tools/query/compare/comparison.h"

/* A region's time moved by more than its noise, and by at least 1% of the run. */
struct step {
    size_t region, run;   /* the first run at the new level */
    double before, after; /* the levels' means; NaN where the program did not have the region */
    bool is_inherited;    /* a region within it accounts for most of the step */
};

/* A region's largest step, or without one the means of the earlier and the later half of its runs.
 * Those are NaN with fewer than two runs. */
struct trend {
    double before, after;
    size_t changed_at; /* the step's run, or NO_INDEX */
};

struct history {
    const struct comparison *comparison;
    size_t counted;       /* runs */
    size_t reference;     /* the newest of them, whose program is the one that is followed */
    struct trend *trends; /* by region */
    struct step *steps;   /* the largest first */
    size_t step_count;
};

/* The comparison must outlive it. */
struct history *history_create(const struct comparison *comparison);
void history_destroy(struct history *history);
/* Unavailable for the whole of another program. */
struct reading history_time(const struct history *history, size_t run, size_t region);

#endif
