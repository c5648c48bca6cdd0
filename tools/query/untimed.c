#include "tools/query/untimed.h"

enum time_error time_error_of(enum measure measure)
{
    switch (measure) {
    case MEASURE_TIME:
    case MEASURE_THREAD_TIME:
    case MEASURE_ACTIVE_TIME:
    case MEASURE_RANK_TIME:
    case MEASURE_MIN_RANK_TIME:
        return TIME_ERROR_OF_CALL;
    case MEASURE_SELF_TIME:
    case MEASURE_SELF_THREAD_TIME:
    case MEASURE_OWN_TIME:
    case MEASURE_SERIAL_TIME:
        return TIME_ERROR_OF_SELF;
    case MEASURE_MPI_TIME:
    case MEASURE_WORK_TIME:
    case MEASURE_MAX_WORK_TIME:
    case MEASURE_OUTSIDE_MPI_TIME:
    case MEASURE_MAX_OUTSIDE_MPI_TIME:
        return TIME_ERROR_OF_MPI;
    default:
        return TIME_ERROR_NONE;
    }
}

size_t time_error_measure(const struct summary *summary, enum time_error which)
{
    static const char *const names[] = {"time_error", "self_time_error", "mpi_time_error"};
    return summary_exact_measure(summary, names[which]);
}

double time_error_share(const struct summary *summary, size_t region)
{
    const struct tally *tally = &summary->tallies[region];
    const double error = tally_declared(tally, time_error_measure(summary, TIME_ERROR_OF_CALL)),
                 time = tally->measures[MEASURE_THREAD_TIME];
    return error > 0 && time > 0 ? error / time : 0;
}

struct value with_untimed_calls(struct value value, double error)
{
    if (!(error > 0))
        return value;
    value.quality = QUALITY_ESTIMATED;
    value.error = error;
    value_note(&value, NOTE_REMARK,
               "some calls were too short and frequent to time them all; --exact does");
    return value;
}
