/* Rows for a few keys by rank and thread, all in memory at once. Neighbouring ranks and threads are
 * summed into bins, so that the size does not depend on the job's. */
#ifndef INST_TOOLS_QUERY_BINS_H
#define INST_TOOLS_QUERY_BINS_H

#include "tools/query/query.h"

/* Ranks and threads beyond the last bin go into it. */
struct binning {
    size_t ranks_per_bin, threads_per_bin, rank_bins, thread_bins;
};

struct bins;

/* The query's table must be one that can be grouped by thread. */
struct bins *bins_create(struct query *query, const struct binning *binning,
                         const struct index_set *keys);
void bins_destroy(struct bins *bins);
/* For one of the keys. Bins are numbered by rank, and within that by thread. */
struct query_row bins_row(struct bins *bins, size_t key, size_t bin);

#endif
