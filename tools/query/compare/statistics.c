#include "tools/query/compare/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With the cap on the prediction bound, false alarms come to under one in a hundred. */
#define PREDICTION_TAIL 0.008
/* From two values, t would be 40. */
#define LARGEST_T 5
#define STEP_TAIL 0.01
#define LEAST_STEP 0.05
enum { SHORTEST_BASELINE = 3 };

double growth_of(double old, double new)
{
    return old != 0 ? (new - old) / fabs(old) : new > 0 ? INFINITY : new < 0 ? -INFINITY : 0;
}

double margin_of(const struct value *value)
{
    return isnan(value->error) ? fabs(value->number) * (1 - value->coverage) / 4 : 2 * value->error;
}

/* Taken from the first value, so that equal values have exactly their own mean. */
double mean_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] - values[0];
    return values[0] + sum / (double)count;
}

static double squared_deviations(const double *values, size_t count)
{
    const double mean = mean_of(values, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - mean) * (values[i] - mean);
    return sum;
}

/* P(|T| > t) for Student's distribution, by its finite series in the cosine of
 * angle = atan(t / sqrt(freedom)). */
static double student_tails(double angle, size_t freedom)
{
    const bool is_odd = freedom % 2;
    const double cosine = cos(angle);
    double term = is_odd ? cosine : 1, sum = 0;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return 1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum);
}

/* The t that is exceeded with this chance, by bisection. */
static double student_quantile(double tail, size_t freedom)
{
    double low = 0, high = M_PI_2;
    while (high - low > 1e-6) {
        const double middle = (low + high) / 2;
        *(student_tails(middle, freedom) > 2 * tail ? &low : &high) = middle;
    }
    return sqrt((double)freedom) * tan(high);
}

/* Level k is from edges[k] up to edges[k + 1]. */
struct levels {
    const double *values;
    size_t edges[MOST_STEPS + 2], count;
};

/* By how much a split lowers the sum of squares. */
static double gain_of_split(double difference, size_t before, size_t after)
{
    return difference * difference * (double)before * (double)after / (double)(before + after);
}

static bool split_best(struct levels *levels)
{
    double best = 0;
    size_t level = 0, place = 0;
    for (size_t k = 0; k < levels->count; k++) {
        const size_t first = levels->edges[k], length = levels->edges[k + 1] - first;
        const double whole = mean_of(levels->values + first, length) * (double)length;
        double sum = 0;
        for (size_t before = 1; before < length; before++) {
            sum += levels->values[first + before - 1];
            const size_t after = length - before;
            const double gain =
                gain_of_split(sum / (double)before - (whole - sum) / (double)after, before, after);
            if (gain > best) {
                best = gain;
                level = k;
                place = first + before;
            }
        }
    }
    if (!place)
        return false;
    size_t *edge = &levels->edges[level + 1];
    memmove(edge + 1, edge, (levels->count++ - level) * sizeof *edge);
    *edge = place;
    return true;
}

/* False if every step stands. */
static bool drop_weakest(struct levels *levels)
{
    const size_t *edges = levels->edges, length = edges[levels->count];
    double squares = 0, weakest = INFINITY, previous = 0;
    size_t dropped = 0;
    for (size_t k = 0; k < levels->count; k++) {
        const double *values = levels->values + edges[k];
        const size_t count = edges[k + 1] - edges[k];
        const double mean = mean_of(values, count),
                     gain = k && fabs(mean - previous) >= log1p(LEAST_STEP)
                                ? gain_of_split(mean - previous, edges[k] - edges[k - 1], count)
                                : 0;
        if (k && gain < weakest) {
            weakest = gain;
            dropped = k;
        }
        squares += squared_deviations(values, count);
        previous = mean;
    }
    /* t^2 / freedom = gain / squares */
    const double chance =
        student_tails(atan2(sqrt(weakest), sqrt(squares)), length - levels->count);
    if (chance < STEP_TAIL / (double)(length - 1))
        return false;
    memmove(&levels->edges[dropped], &edges[dropped + 1],
            (levels->count-- - dropped) * sizeof *edges);
    return true;
}

size_t find_steps(const double *values, size_t count, size_t steps[MOST_STEPS])
{
    double *logarithms = must_alloc(count, sizeof *logarithms);
    struct levels levels = {logarithms, {0, count}, 1};
    bool may_split = true;
    for (size_t i = 0; i < count; i++) {
        may_split &= values[i] > 0;
        logarithms[i] = may_split ? log(values[i]) : 0;
    }
    /* Half the values are left to tell the noise. */
    while (may_split && levels.count <= MOST_STEPS && 2 * levels.count < count)
        may_split = split_best(&levels);
    while (levels.count > 1 && drop_weakest(&levels))
        continue;
    memcpy(steps, levels.edges + 1, (levels.count - 1) * sizeof *steps);
    free(logarithms);
    return levels.count - 1;
}

struct prediction predict_next(const double *values, size_t count, double allowed)
{
    size_t steps[MOST_STEPS], step_count = find_steps(values, count, steps);
    while (step_count && count - steps[step_count - 1] < SHORTEST_BASELINE)
        step_count--;
    const size_t first = step_count ? steps[step_count - 1] : 0, used = count - first;
    const double mean = mean_of(values + first, used),
                 deviation =
                     used > 1 ? sqrt(squared_deviations(values + first, used) / (double)(used - 1))
                              : NAN;
    double largest = values[first];
    for (size_t i = first; i < count; i++)
        largest = fmax(largest, values[i]);
    double top = mean;
    if (used > 1)
        top += fmin(LARGEST_T, student_quantile(PREDICTION_TAIL, used - 1)) * deviation *
               sqrt(1 + 1 / (double)used);
    if (deviation <= allowed * fabs(mean))
        top = fmin(top, largest + allowed * fabs(largest));
    return (struct prediction){first, mean, deviation, fmax(mean + allowed * fabs(mean), top)};
}
