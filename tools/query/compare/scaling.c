#include "tools/query/compare/scaling.h"

#include <math.h>
#include <stdlib.h>

#define GOOD_EFFICIENCY 0.8
#define LEAST_LOSS 0.02 /* of the run */
/* Time in MPI is often the echo of a region that other ranks are still in, which then goes first.
 */
#define MPI_WEIGHT 0.5

static double active_time(const struct comparison *comparison, size_t run)
{
    return comparison_reading(comparison, run, 0, KEPT_ACTIVE_TIME).number;
}

static size_t median_run(const struct comparison *comparison, size_t first, size_t end)
{
    double *times = must_alloc(end - first, sizeof *times);
    size_t count = 0, chosen = first;
    for (size_t run = first; run < end; run++)
        if (!comparison->runs[run].is_partial && !comparison->runs[run].is_repeat &&
            active_time(comparison, run) >= 0)
            times[count++] = active_time(comparison, run);
    const double middle = median(times, count);
    for (size_t run = first; run < end; run++)
        if (!comparison->runs[run].is_partial && active_time(comparison, run) == middle)
            chosen = run;
    free(times);
    return chosen;
}

static void choose_sizes(struct scaling *scaling)
{
    const struct comparison *comparison = scaling->comparison;
    const struct compared_run *runs = comparison->runs;
    for (size_t first = 0, end = 0; first < comparison->run_count; first = end) {
        while (end < comparison->run_count && runs_have_one_size(&runs[first], &runs[end]))
            end++;
        *APPEND(scaling->sizes, scaling->size_count) = median_run(comparison, first, end);
    }
    for (size_t size = scaling->size_count; size-- > 0;)
        if (!runs[scaling->sizes[size]].is_partial)
            scaling->base = scaling->sizes[size];
}

double scaling_ideal(const struct scaling *scaling, size_t run)
{
    const struct compared_run *runs = scaling->comparison->runs;
    return (double)runs[run].threads / (double)runs[scaling->base].threads;
}

/* The run's problem over the base's. */
static double problem_size(const struct scaling *scaling, size_t run)
{
    return scaling->comparison->request.is_weak ? scaling_ideal(scaling, run) : 1;
}

static bool is_like_base(const struct scaling *scaling, size_t run)
{
    const struct compared_run *runs = scaling->comparison->runs;
    return runs_have_one_program(&runs[run], &runs[scaling->base]);
}

struct reading scaling_speed_up(const struct scaling *scaling, size_t run, size_t region,
                                enum kept_column column)
{
    const struct comparison *comparison = scaling->comparison;
    return region || is_like_base(scaling, run)
               ? reading_ratio(comparison_reading(comparison, scaling->base, region, column),
                               comparison_reading(comparison, run, region, column),
                               problem_size(scaling, run))
               : no_reading;
}

struct reading scaling_efficiency(const struct scaling *scaling, size_t run, size_t region,
                                  enum kept_column column)
{
    struct reading efficiency = scaling_speed_up(scaling, run, region, column);
    efficiency.number /= scaling_ideal(scaling, run);
    return efficiency;
}

struct reading scaling_of_computation(const struct scaling *scaling, size_t run)
{
    const struct compared_run *runs = scaling->comparison->runs;
    return is_like_base(scaling, run)
               ? reading_ratio(runs[scaling->base].work, runs[run].work, problem_size(scaling, run))
               : no_reading;
}

/* A region that the same program did not enter in the base run, as many MPI calls, is all loss. */
static struct stall stall_at(const struct scaling *scaling, size_t region, size_t run)
{
    const struct comparison *comparison = scaling->comparison;
    double base = comparison_reading(comparison, scaling->base, region, KEPT_OWN_TIME).number;
    if (is_like_base(scaling, run))
        base = isnan(base) && active_time(comparison, scaling->base) > 0 ? 0 : base;
    else if (region == 0)
        base = NAN;
    return (struct stall){region, run,
                          comparison_reading(comparison, run, region, KEPT_OWN_TIME).number,
                          base * problem_size(scaling, run) / scaling_ideal(scaling, run)};
}

static double weight_of(const struct stall *stall, const struct regions *tree)
{
    return (stall->time - stall->ideal) *
           (tree->items[stall->region].kind == KIND_MPI ? MPI_WEIGHT : 1);
}

static int by_size_and_loss(const void *left, const void *right, void *tree)
{
    const struct stall *a = left, *b = right;
    const int by_loss = ORDER_BY(weight_of(b, tree), weight_of(a, tree));
    return a->run != b->run ? ORDER_BY(a->run, b->run)
           : by_loss        ? by_loss
                            : ORDER_BY(a->region, b->region);
}

static void find_stall(struct scaling *scaling, size_t region)
{
    const struct comparison *comparison = scaling->comparison;
    for (size_t size = 0; size < scaling->size_count; size++) {
        const size_t run = scaling->sizes[size];
        const struct stall stall = stall_at(scaling, region, run);
        if (!comparison->runs[run].is_partial && stall.ideal < GOOD_EFFICIENCY * stall.time &&
            stall.time - stall.ideal >= LEAST_LOSS * active_time(comparison, run)) {
            *APPEND(scaling->stalls, scaling->stall_count) = stall;
            return;
        }
    }
}

struct scaling *scaling_create(const struct comparison *comparison)
{
    struct scaling *scaling = must_alloc(1, sizeof *scaling);
    scaling->comparison = comparison;
    choose_sizes(scaling);
    for (size_t region = 0; region < comparison->tree.count; region++)
        if (comparison->regions[region].is_wanted &&
            !region_sets_up_mpi(&comparison->tree.items[region]))
            find_stall(scaling, region);
    if (scaling->stall_count)
        qsort_r(scaling->stalls, scaling->stall_count, sizeof *scaling->stalls, by_size_and_loss,
                (void *)&comparison->tree);
    return scaling;
}

void scaling_destroy(struct scaling *scaling)
{
    if (!scaling)
        return;
    free(scaling->sizes);
    free(scaling->stalls);
    free(scaling);
}
