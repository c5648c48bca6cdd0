#include "format/intervals.h"

#include <math.h>

struct intervals intervals_from(double start)
{
    return (struct intervals){floor(start / NARROWEST_INTERVAL) * NARROWEST_INTERVAL,
                              NARROWEST_INTERVAL, 1};
}

bool intervals_reach(struct intervals *intervals, double end)
{
    const double needed = floor((end - intervals->start) / intervals->width) + 1;
    if (needed <= MOST_INTERVALS && needed > intervals->count)
        intervals->count = (uint32_t)needed;
    return needed <= MOST_INTERVALS;
}

/* Whether the first interval is the second half of a wider one. */
static uint32_t is_odd(const struct intervals *intervals)
{
    return fmod(intervals->start, 2 * intervals->width) != 0;
}

static void add_to(const struct series *series, double *place, double value)
{
    *place = isnan(*place) || isnan(value)    ? fmax(*place, value)
             : series->combine == COMBINE_SUM ? *place + value
             : series->combine == COMBINE_MAX ? fmax(*place, value)
                                              : fmin(*place, value);
}

void series_widen(struct series *series, const struct intervals *intervals)
{
    const uint32_t odd = is_odd(intervals);
    for (uint32_t i = 0; i < intervals->count; i++) {
        const double value = series->values[i];
        series->values[i] = NAN;
        add_to(series, &series->values[(i + odd) / 2], value);
    }
}

void intervals_widen(struct intervals *intervals)
{
    const uint32_t odd = is_odd(intervals);
    intervals->start -= odd * intervals->width;
    intervals->width *= 2;
    intervals->count = (intervals->count + odd + 1) / 2;
}

void series_start(struct series *series, enum combination combine, bool is_whole_numbers,
                  uint32_t known)
{
    series->combine = combine;
    series->is_whole_numbers = is_whole_numbers;
    for (uint32_t i = 0; i < MOST_INTERVALS; i++)
        series->values[i] = i < known ? 0 : NAN;
}

void series_add(struct series *series, const struct intervals *intervals, double from, double to,
                double value)
{
    const double first = (from - intervals->start) / intervals->width,
                 last = (to - intervals->start) / intervals->width;
    double given = 0;
    for (uint32_t i = (uint32_t)fmax(0, first); i <= last && i < intervals->count; i++) {
        const double due = i + 1 > last ? value : value * (i + 1 - first) / (last - first);
        const double amount = (series->is_whole_numbers ? rint(due) : due) - given;
        add_to(series, &series->values[i], series->combine == COMBINE_SUM ? amount : value);
        given += amount;
    }
}
