/* Adds up the ranks' time axes. */
#ifndef INST_TOOLS_QUERY_INTERVAL_SUMS_H
#define INST_TOOLS_QUERY_INTERVAL_SUMS_H

#include "tools/query/breakdown.h"
#include "tools/query/results.h"

struct interval_sums {
    double start, width; /* the start is by the calendar */
    size_t count;
    struct region_intervals {
        struct tally *tallies; /* by interval; NULL if no rank has the region on its axis */
        size_t ranks;          /* that have */
    } * regions;               /* by the summary's region */
    char **doubts;             /* by the summary's column: why its counts are rough, or NULL */
};

/* `count` is 0 if the launch has no time axis. The breakdown may be NULL; its keys count the
 * intervals, and its times are summed over ranks. */
void interval_sums_collect(struct interval_sums *sums, struct results *results,
                           struct breakdown *breakdown);
void interval_sums_clear(struct interval_sums *sums, const struct summary *summary);

#endif
