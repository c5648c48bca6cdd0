/* A comparison as a scaling study.
 *
 * With T a region's time, P the threads of all ranks, and 0 for the base run:
 *   strong scaling   speed-up = T0 / T            efficiency = speed-up P0 / P
 *   weak scaling     efficiency = T0 / T          speed-up = efficiency P / P0 */
#ifndef INST_TOOLS_QUERY_COMPARE_SCALING_H
#define INST_TOOLS_QUERY_COMPARE_SCALING_H

#include "tools/query/compare/comparison.h"

#define SPEED_UP "Speed-up"
#define SCALING_EFFICIENCY "Scaling Efficiency"
#define COMPUTATION_SCALING "Computation Scaling"

/* The first size at which a region's own time is under 80% efficient and loses 2% of the run. */
struct stall {
    size_t region, run;
    double time, ideal; /* its own time there, and what perfect scaling would give */
};

struct scaling {
    const struct comparison *comparison;
    size_t *sizes; /* the run that stands for each size: the median of its whole ones */
    size_t size_count;
    size_t base;          /* the first of those that is whole */
    struct stall *stalls; /* by size, and then the greatest loss first */
    size_t stall_count;
};

/* The comparison must outlive it. */
struct scaling *scaling_create(const struct comparison *comparison);
void scaling_destroy(struct scaling *scaling);

/* P / P0 */
double scaling_ideal(const struct scaling *scaling, size_t run);
/* `column` is a kind of time. */
struct reading scaling_speed_up(const struct scaling *scaling, size_t run, size_t region,
                                enum kept_column column);
struct reading scaling_efficiency(const struct scaling *scaling, size_t run, size_t region,
                                  enum kept_column column);
/* POP's computation scalability: the base's useful time over the run's, for the same work. */
struct reading scaling_of_computation(const struct scaling *scaling, size_t run);

#endif
