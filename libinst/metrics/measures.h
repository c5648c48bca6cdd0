/* The measures that the store derives from calls and times. Formulas reach these through
 * measure("name"), as they do those that sources declare in their tables. */
#ifndef INST_METRICS_MEASURES_H
#define INST_METRICS_MEASURES_H

#include "format/tables.h"

enum measure {
    MEASURE_CALLS,
    MEASURE_TIME,
    MEASURE_THREAD_TIME,
    MEASURE_SELF_TIME,
    MEASURE_SELF_THREAD_TIME,
    MEASURE_WAIT_TIME,
    MEASURE_MPI_TIME,
    MEASURE_OVERHEAD_TIME,
    MEASURE_ACTIVE_TIME,
    MEASURE_WORK_TIME,
    MEASURE_MAX_WORK_TIME,
    MEASURE_RANK_TIME,
    MEASURE_MIN_RANK_TIME,
    MEASURE_OUTSIDE_MPI_TIME,
    MEASURE_MAX_OUTSIDE_MPI_TIME,
    MEASURE_THREAD_IMBALANCE_TIME,
    MEASURE_SERIAL_TIME,
    MEASURE_OWN_TIME,
    MEASURE_OWN_WAIT_TIME,
    MEASURE_THREADS,
    MEASURE_RANKS,
    MEASURE_NODES,
    /* Known for whole ranks, so only on the program's row. */
    MEASURE_THREADS_PER_CPU,
    MEASURE_SLOW_NODE_TIME,
    MEASURE_COUNT,
    MEASURE_DECLARED, /* stands for any that a source declares, which goes by its name */
};

struct measure_info {
    const char *name, *unit;
    enum combination combination; /* over threads and ranks */
};
extern const struct measure_info measures[MEASURE_COUNT];

/* NO_INDEX for an unknown name. */
size_t measure_find(const char *name);

#endif
