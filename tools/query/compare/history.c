#include "tools/query/compare/history.h"

#include "tools/query/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SHARE 0.01 /* of the run */
#define MOST_OF_A_STEP 0.6

/* A region's times in the runs that count and have it. */
struct series {
    double *times;
    size_t *runs, count;
};

struct reading history_time(const struct history *history, size_t run, size_t region)
{
    const struct comparison *comparison = history->comparison;
    return region || runs_have_one_program(&comparison->runs[run],
                                           &comparison->runs[history->reference])
               ? comparison_reading(comparison, run, region, KEPT_ACTIVE_TIME)
               : no_reading;
}

static bool counts(const struct compared_run *run)
{
    return !run->is_partial && !run->is_repeat;
}

static double size_of(const struct step *step)
{
    return fabs(fmax(0, step->after) - fmax(0, step->before));
}

static void add_step(struct history *history, struct step step)
{
    const double run =
        comparison_reading(history->comparison, step.run, 0, KEPT_ACTIVE_TIME).number;
    if (size_of(&step) >= LEAST_SHARE * run)
        *APPEND(history->steps, history->step_count) = step;
}

/* The nearest run in that direction that counts, if it is of the same program and has times. */
static size_t neighbour_of(const struct comparison *comparison, size_t run, ptrdiff_t direction)
{
    size_t next = run;
    do
        next += (size_t)direction;
    while (next < comparison->run_count && !counts(&comparison->runs[next]));
    return next < comparison->run_count &&
                   runs_have_one_program(&comparison->runs[run], &comparison->runs[next]) &&
                   comparison_reading(comparison, next, 0, KEPT_TIME).number > 0
               ? next
               : NO_INDEX;
}

static void follow_region(struct history *history, size_t region, const struct series *series)
{
    size_t edges[MOST_STEPS + 2] = {0};
    const size_t steps = find_steps(series->times, series->count, edges + 1),
                 first_step = history->step_count, count = series->count;
    double means[MOST_STEPS + 1];
    edges[steps + 1] = count;
    for (size_t k = 0; k <= steps; k++) {
        means[k] = mean_of(series->times + edges[k], edges[k + 1] - edges[k]);
        if (k)
            add_step(history,
                     (struct step){region, series->runs[edges[k]], means[k - 1], means[k], false});
    }
    const size_t gone_at = neighbour_of(history->comparison, series->runs[count - 1], 1);
    if (neighbour_of(history->comparison, series->runs[0], -1) != NO_INDEX)
        add_step(history, (struct step){region, series->runs[0], NAN, means[0], false});
    if (gone_at != NO_INDEX)
        add_step(history, (struct step){region, gone_at, means[steps], NAN, false});
    const struct step *largest = NULL;
    for (size_t i = first_step; i < history->step_count; i++)
        if (!largest || size_of(&history->steps[i]) > size_of(largest))
            largest = &history->steps[i];
    if (largest)
        history->trends[region] = (struct trend){largest->before, largest->after, largest->run};
    else if (count > 1)
        history->trends[region] =
            (struct trend){mean_of(series->times, count / 2),
                           mean_of(series->times + count / 2, count - count / 2), NO_INDEX};
}

static bool rises(const struct step *step)
{
    return fmax(0, step->after) > fmax(0, step->before);
}

static void mark_inherited(struct history *history)
{
    const struct region *regions = history->comparison->tree.items;
    for (size_t i = 0; i < history->step_count; i++) {
        struct step *outer = &history->steps[i];
        double within = 0;
        for (size_t k = 0; k < history->step_count; k++) {
            const struct step *inner = &history->steps[k];
            if (regions[inner->region].parent == (int32_t)outer->region &&
                inner->run == outer->run && rises(inner) == rises(outer))
                within += size_of(inner);
        }
        outer->is_inherited = within >= MOST_OF_A_STEP * size_of(outer);
    }
}

static int by_size(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return size_of(a) != size_of(b) ? ORDER_BY(size_of(b), size_of(a))
           : a->run != b->run       ? ORDER_BY(a->run, b->run)
                                    : ORDER_BY(a->region, b->region);
}

struct history *history_create(const struct comparison *comparison)
{
    struct history *history = must_alloc(1, sizeof *history);
    *history = (struct history){.comparison = comparison,
                                .reference = comparison->last,
                                .trends = must_alloc(comparison->tree.count, sizeof(struct trend))};
    for (size_t run = 0; run < comparison->run_count; run++) {
        history->counted += counts(&comparison->runs[run]);
        history->reference = counts(&comparison->runs[run]) ? run : history->reference;
    }
    struct series series = {must_alloc(comparison->run_count, sizeof(double)),
                            must_alloc(comparison->run_count, sizeof(size_t)), 0};
    for (size_t region = 0; region < comparison->tree.count; region++) {
        history->trends[region] = (struct trend){NAN, NAN, NO_INDEX};
        series.count = 0;
        for (size_t run = 0; run < comparison->run_count; run++) {
            const struct reading time = history_time(history, run, region);
            if (counts(&comparison->runs[run]) && time.quality < QUALITY_PARTIAL) {
                series.times[series.count] = time.number;
                series.runs[series.count++] = run;
            }
        }
        if (series.count && comparison->regions[region].is_wanted)
            follow_region(history, region, &series);
    }
    mark_inherited(history);
    if (history->step_count)
        qsort(history->steps, history->step_count, sizeof *history->steps, by_size);
    free(series.times);
    free(series.runs);
    return history;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    free(history->trends);
    free(history->steps);
    free(history);
}
