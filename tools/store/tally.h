/* One region's sums over some set of threads: one, a rank's, a node's or a job's. */
#ifndef INST_TOOLS_STORE_TALLY_H
#define INST_TOOLS_STORE_TALLY_H

#include "support/measures.h"

/* Threads weigh by their working time, so that those with no count can be made up for. */
struct count_sum {
    double count, variance;
    double weight;  /* of the threads that have a count */
    double covered; /* the same, times their coverage */
    double samples;
};

struct marks {
    uint32_t flags; /* every row_flag among the threads */
    int32_t slowest_rank, busiest_rank;
    uint32_t open_threads; /* that were in this very region at the end; the first of them follows */
    int32_t open_rank;
    uint32_t open_thread;
};

struct tally {
    double measures[MEASURE_COUNT]; /* NaN where unknown */
    struct marks marks;
    size_t width;
    struct count_sum *sums; /* by column of the summary */
};

/* Empties a tally, which may be all zeros, and makes room for `width` columns. */
void tally_reset(struct tally *tally, size_t width);
void tally_widen(struct tally *tally, size_t width);
void tally_clear(struct tally *tally);
bool tally_is_empty(const struct tally *tally);
/* `columns` gives the position in `into` of each of `from`'s columns; NULL if they are the same. */
void tally_add(struct tally *into, const struct tally *from, const size_t *columns);
/* Zeros for a column that the tally never met. */
struct count_sum tally_sum(const struct tally *tally, size_t column);

struct tally *tallies_create(size_t count, size_t width);
void tallies_destroy(struct tally *tallies, size_t count);

#endif
