/* Regions' shares of the run, which add up to 1 over a job. */
#ifndef INST_TOOLS_QUERY_SHARES_H
#define INST_TOOLS_QUERY_SHARES_H

#include "tools/query/query.h"

struct share {
    double all;     /* outside the region's children, waiting included */
    double waiting; /* the part of that spent waiting in OpenMP */
    /* The region ran only beside the main thread and its teams, so it is no part of the sum. */
    bool is_beside;
};

/* The seconds that shares are taken of: the job's own time over all regions and ranks, or for a
 * node, rank or thread the run's time for each of its ranks. `root` is the group's first row. */
double shares_whole(const struct query *query, const struct query_row *root);
struct share share_of(const struct query *query, const struct query_row *row, double whole);
/* Orders keys of the job's rows, the largest share first. */
void shares_sort(const struct query *query, size_t *keys, size_t count);
/* Of the job, outside MPI calls too. */
double share_outside_parallel_regions(const struct query *query);

#endif
