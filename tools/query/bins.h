/* Rows for a few keys by group of ranks, and perhaps by thread, all in memory at once. Neighbouring
 * threads are summed into bins, so that the size does not depend on the job's. */
#ifndef INST_TOOLS_QUERY_BINS_H
#define INST_TOOLS_QUERY_BINS_H

#include "tools/query/query.h"
#include "tools/query/rank_groups.h"

struct binning {
    const struct rank_groups *groups;
    /* With no threads per bin, the one bin has the ranks' own rows. Threads beyond the last bin go
     * into it. */
    size_t threads_per_bin, thread_bins;
};

struct bins;

/* The query's table must be one that can be grouped by thread. The bins start out empty. */
struct bins *bins_create(struct query *query, const struct binning *binning,
                         const struct index_set *keys);
void bins_destroy(struct bins *bins);
void bins_add_rank(struct bins *bins, const struct rank_rows *rank);
/* For one of the keys. Bins are numbered by group, and within that by thread. `nodes` says how many
 * whole nodes the bin holds. */
struct query_row bins_row(struct bins *bins, size_t key, size_t bin, size_t nodes);

#endif
