#include "tools/query/blind_spots.h"

#include "metrics/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CROWDED_SHARE 0.02
#define CROWDED_SHARE_OF_WAITING 0.05
#define NO_MPI_SEEN "inst saw no MPI in this job of several ranks"

static size_t ranks_with(const struct summary *summary, enum mpi_use use)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->member_count; i++)
        count += summary->members[i].record.uses_mpi == (int32_t)use;
    return count;
}

static bool has_mpi_calls(const struct summary *summary)
{
    for (size_t i = 0; i < summary->regions.count; i++)
        if (summary->regions.items[i].kind == KIND_MPI)
            return true;
    return false;
}

enum mpi_sight mpi_sight_of(const struct summary *summary)
{
    const bool has_several = summary->member_count > 1 || summary->expected_ranks > 1;
    if (!has_several || strcmp(summary->facts[FACT_ORIGIN], "imported") == 0 ||
        ranks_with(summary, MPI_USE_SEEN) == summary->member_count)
        return SIGHT_WHOLE;
    return has_mpi_calls(summary) ? SIGHT_IN_PART : SIGHT_NONE;
}

static bool rests_on_mpi_time(enum measure measure)
{
    return measure == MEASURE_MPI_TIME || measure == MEASURE_WORK_TIME ||
           measure == MEASURE_MAX_WORK_TIME || measure == MEASURE_OUTSIDE_MPI_TIME ||
           measure == MEASURE_MAX_OUTSIDE_MPI_TIME || measure == MEASURE_SLOW_NODE_TIME;
}

struct value with_mpi_sight(struct value value, enum measure measure, enum mpi_sight sight)
{
    if (sight == SIGHT_WHOLE || !rests_on_mpi_time(measure))
        return value;
    value.quality = QUALITY_ESTIMATED;
    value.error = NAN;
    value_note(&value, NOTE_DOUBT,
               sight == SIGHT_NONE
                   ? NO_MPI_SEEN ", so any waiting for each other counts as work"
                   : "inst saw this job's MPI only in part, and the rest counts as work");
    return value;
}

struct value with_crowding(struct value value, const char *measure, const struct summary *summary)
{
    if (!is_one_of(measure, "mpi_wait_time caused_wait_time"))
        return value;
    const double queued = summary_total(summary, "queued_time");
    if (queued > CROWDED_SHARE * summary->tallies[0].measures[MEASURE_RANK_TIME] &&
        queued > CROWDED_SHARE_OF_WAITING * summary_total(summary, "mpi_wait_time"))
        value_note(&value, NOTE_DOUBT, "this includes time that ranks queued for a CPU");
    return value;
}

void remark_on_unseen_mpi(const struct summary *summary, struct strings *remarks)
{
    const enum mpi_sight sight = mpi_sight_of(summary);
    if (sight == SIGHT_WHOLE)
        return;
    const size_t without = ranks_with(summary, MPI_USE_NONE);
    char *cause = sight == SIGHT_NONE ? must_strdup(NO_MPI_SEEN)
                  : without ? must_format("inst did not see MPI start on %zu of %zu ranks", without,
                                          summary->member_count)
                            : must_strdup("inst saw this job's MPI calls only in part");
    char *remark = must_format(
        "%s. Unseen waiting counts as work, so efficiency may be lower than "
        "shown and findings on MPI or on uneven ranks may be missing%s",
        cause, sight == SIGHT_NONE ? ". If the ranks use MPI, link it as a shared library" : "");
    strings_add(remarks, remark);
    free(remark);
    free(cause);
}
