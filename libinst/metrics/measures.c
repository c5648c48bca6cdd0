#include "metrics/measures.h"

#include "support/names.h"

const struct measure_info measures[MEASURE_COUNT] = {
    [MEASURE_CALLS] = {"calls", "calls", COMBINE_SUM},
    [MEASURE_TIME] = {"time", "s", COMBINE_MAX},
    [MEASURE_THREAD_TIME] = {"thread_time", "s", COMBINE_SUM},
    [MEASURE_SELF_TIME] = {"self_time", "s", COMBINE_MAX},
    [MEASURE_SELF_THREAD_TIME] = {"self_thread_time", "s", COMBINE_SUM},
    [MEASURE_WAIT_TIME] = {"wait_time", "s", COMBINE_SUM},
    [MEASURE_MPI_TIME] = {"mpi_time", "s", COMBINE_SUM},
    [MEASURE_OVERHEAD_TIME] = {"overhead_time", "s", COMBINE_SUM},
    [MEASURE_ACTIVE_TIME] = {"active_time", "s", COMBINE_MAX},
    [MEASURE_WORK_TIME] = {"work_time", "s", COMBINE_SUM},
    [MEASURE_MAX_WORK_TIME] = {"max_work_time", "s", COMBINE_MAX},
    [MEASURE_RANK_TIME] = {"rank_time", "s", COMBINE_SUM},
    [MEASURE_MIN_RANK_TIME] = {"min_rank_time", "s", COMBINE_MIN},
    [MEASURE_OUTSIDE_MPI_TIME] = {"outside_mpi_time", "s", COMBINE_SUM},
    [MEASURE_MAX_OUTSIDE_MPI_TIME] = {"max_outside_mpi_time", "s", COMBINE_MAX},
    [MEASURE_THREAD_IMBALANCE_TIME] = {"thread_imbalance_time", "s", COMBINE_SUM},
    [MEASURE_SERIAL_TIME] = {"serial_time", "s", COMBINE_SUM},
    [MEASURE_OWN_TIME] = {"own_time", "s", COMBINE_SUM},
    [MEASURE_OWN_WAIT_TIME] = {"own_wait_time", "s", COMBINE_SUM},
    [MEASURE_THREADS] = {"threads", "", COMBINE_SUM},
    [MEASURE_RANKS] = {"ranks", "", COMBINE_SUM},
    [MEASURE_NODES] = {"nodes", "", COMBINE_MAX},
    [MEASURE_THREADS_PER_CPU] = {"threads_per_cpu", "", COMBINE_MAX},
    [MEASURE_SLOW_NODE_TIME] = {"slow_node_time", "s", COMBINE_MAX},
};

size_t measure_find(const char *name)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        if (names_match(measures[i].name, name))
            return i;
    return NO_INDEX;
}
