#include "tools/store/trend.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_CALLS = 5, LEAST_SLOW_INTERVALS = 3, THIRDS = 3, EIGHTHS = 8, LEAST_INTERVALS = 5 };
#define LEAST_EARLY_SHARE 0.1
/* Of the mean excess of a call, and of the mean rise in an eighth. */
#define LASTING_SHARE 0.4
#define STEADY_SHARE 0.25

/* The least time of a call in the last two thirds of the calls. A call counts where it begins, so
 * the time of an interval without one belongs to the interval before. */
static double least_late_cost(const double *calls, const double *times, size_t count, double all)
{
    double third_calls[THIRDS] = {0}, third_times[THIRDS] = {0}, seen = 0;
    for (size_t i = 0, third = 0; i < count; seen += calls[i++]) {
        if (calls[i] > 0)
            third = (size_t)fmin(THIRDS - 1, THIRDS * (seen + calls[i] / 2) / all);
        third_calls[third] += calls[i];
        third_times[third] += times[i];
    }
    return third_calls[1] > 0 && third_calls[2] > 0
               ? fmin(third_times[1] / third_calls[1], third_times[2] / third_calls[2])
               : 0;
}

static double calls_slower_than(const double *calls, const double *times, size_t count, double cost)
{
    double slower = 0, time = 0;
    for (size_t i = count; i-- > 0; time = calls[i] > 0 ? 0 : time)
        slower += (time += times[i]) > cost * calls[i] ? calls[i] : 0;
    return slower;
}

struct slowdown trend_slowdown(const double *calls, const double *times, size_t count)
{
    struct slowdown best = {0};
    double all_calls = 0, all_time = 0, early_calls = 0, early_time = 0, least_misfit = INFINITY;
    for (size_t i = 0; i < count; i++) {
        all_calls += calls[i];
        all_time += times[i];
    }
    for (size_t split = 1; split + LEAST_SLOW_INTERVALS <= count; split++) {
        early_calls += calls[split - 1];
        early_time += times[split - 1];
        const double late_calls = all_calls - early_calls, early = early_time / early_calls,
                     excess = (all_time - early_time) / late_calls - early;
        const double misfit = early_calls * log(early) + late_calls * log(early + excess);
        if (calls[split] > 0 && early_calls >= fmax(LEAST_CALLS, LEAST_EARLY_SHARE * all_calls) &&
            late_calls >= LEAST_CALLS && early > 0 && excess > 0 && misfit < least_misfit &&
            least_late_cost(calls + split, times + split, count - split, late_calls) >
                early + LASTING_SHARE * excess &&
            calls_slower_than(calls + split, times + split, count - split,
                              early + LASTING_SHARE * excess) > late_calls / 2) {
            best = (struct slowdown){excess * late_calls, 1 + excess / early, split};
            least_misfit = misfit;
        }
    }
    return best;
}

static double high_water_at(const double *levels, double position)
{
    double before = levels[0];
    size_t i = 0;
    for (; (double)(i + 1) < position; i++)
        before = fmax(before, levels[i]);
    return before + fmax(0, levels[i] - before) * (position - (double)i);
}

static double steady_rise(const double *levels, double length)
{
    double marks[EIGHTHS + 1];
    for (size_t i = 0; i <= EIGHTHS; i++)
        marks[i] = high_water_at(levels, length * (double)i / EIGHTHS);
    const double least = STEADY_SHARE * (marks[EIGHTHS] - marks[EIGHTHS / 2]) / (EIGHTHS / 2.0);
    size_t first = EIGHTHS;
    for (bool may_pause = true; first; first--) {
        if (marks[first] - marks[first - 1] > least)
            continue;
        if (!may_pause || first == EIGHTHS || first <= EIGHTHS / 2 + 1)
            break;
        may_pause = false;
    }
    return first <= EIGHTHS / 2 ? marks[EIGHTHS] - marks[first] : 0;
}

double trend_growth(const double *levels, double length)
{
    if (!(length >= LEAST_INTERVALS))
        return 0;
    const size_t count = (size_t)ceil(length);
    double *kept = must_alloc(count, sizeof *kept);
    for (size_t i = count; i-- > 0;)
        kept[i] = i + 1 < count ? fmin(levels[i], kept[i + 1]) : levels[i];
    const double growth = fmax(steady_rise(levels, length), steady_rise(kept, length));
    free(kept);
    return growth;
}
