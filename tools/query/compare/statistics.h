/* What a series of runs says beyond its noise. Pure. */
#ifndef INST_TOOLS_QUERY_COMPARE_STATISTICS_H
#define INST_TOOLS_QUERY_COMPARE_STATISTICS_H

#include "metrics/evaluator.h"

enum { MOST_STEPS = 4 };

/* Relative to `old`; infinite from 0. */
double growth_of(double old, double new);
/* Two standard errors; an estimate without one could be off by all that was not covered. */
double margin_of(const struct value *value);
double mean_of(const double *values, size_t count);

/* Where a series moves to another level: the position of each new level's first value, in order.
 * Returns their number, which is 0 unless all values are positive.
 *
 * Binary segmentation of the logarithms by least squares proposes the steps. The weakest is then
 * dropped until each is at least 5% and passes Student's t-test at 1% over the number of places
 * where it could have been (Bonferroni). */
size_t find_steps(const double *values, size_t count, size_t steps[MOST_STEPS]);

/* What the next value of a series may be. */
struct prediction {
    size_t first;           /* values before this one were at another level, and do not count */
    double mean, deviation; /* the standard deviation is NaN for one value */
    double ceiling;         /* anything above it is a regression */
};

/* The ceiling is `allowed` above the mean, as a fraction, or else the top of the spread if that is
 * higher. That top is Student's one-sided prediction bound, mean + t s sqrt(1 + 1/n). Few values
 * make this bound wide, so where s is within `allowed`, it is never over `allowed` above the
 * largest. There must be a value. */
struct prediction predict_next(const double *values, size_t count, double allowed);

#endif
