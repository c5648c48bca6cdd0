#include "tools/store/causes.h"

#include <math.h>

#define COLUMN(name, unit, method)                                                                 \
    {                                                                                              \
        name, unit, "it is only known for whole ranks", "", COMBINE_##method, COLUMN_OF_PROCESS,   \
            false, false                                                                           \
    }

const struct part_column cause_columns[CAUSE_COUNT] = {
    [CAUSE_NET_OUTSIDE_MPI] = COLUMN("net_outside_mpi_time", "s", SUM),
    [CAUSE_MAX_NET_OUTSIDE_MPI] = COLUMN("max_net_outside_mpi_time", "s", MAX),
    [CAUSE_MAX_NET_WORK] = COLUMN("max_net_work_time", "s", MAX),
    [CAUSE_NET_THREAD_IMBALANCE] = COLUMN("net_thread_imbalance_time", "s", SUM),
    [CAUSE_NET_SERIAL] = COLUMN("net_serial_time", "s", SUM),
    [CAUSE_MAX_IO] = COLUMN("max_io_time", "s", MAX),
    [CAUSE_MESSAGE_CALLS] = COLUMN("message_calls", "calls", SUM),
    [CAUSE_MESSAGE_BYTES] = COLUMN("message_bytes", "bytes", SUM),
    [CAUSE_DELAY] = COLUMN("delay_time", "s", SUM),
    [CAUSE_MAX_DELAY] = COLUMN("max_delay_time", "s", MAX),
    [CAUSE_PLAIN_IMBALANCE] = COLUMN("plain_imbalance_time", "s", MAX),
    [CAUSE_SLOWDOWN] = COLUMN("slowdown_time", "s", MAX),
    [CAUSE_SLOWDOWN_FACTOR] = COLUMN("slowdown_factor", "", MAX),
    [CAUSE_SLOWDOWN_START] = COLUMN("slowdown_start", "s", MIN),
    [CAUSE_MEMORY_GROWTH] = COLUMN("memory_growth", "bytes", MAX),
};

void cause_add(const struct rank_causes *causes, size_t region, enum cause cause, double number)
{
    struct tally *tally = &causes->rank->regions[region];
    if (causes->measures[cause] == NO_INDEX || tally_is_empty(tally) || isnan(number))
        return;
    struct declared_sum *sum = tally_declared_sum(tally, causes->measures[cause]);
    const enum combination method = cause_columns[cause].combine;
    *sum = (struct declared_sum){
        .number = isnan(sum->number) ? number : combine(method, sum->number, number),
        .threads = (uint32_t)tally->measures[MEASURE_THREADS],
        .rank = causes->rank->part->processes[causes->rank->process].record.rank,
        .method = (uint8_t)method};
}
