/* Trends in a series over a run's intervals. Pure. */
#ifndef INST_TOOLS_STORE_TREND_H
#define INST_TOOLS_STORE_TREND_H

#include "support/base.h"

struct slowdown {
    double lost; /* 0 if there is none */
    double factor;
    size_t start; /* the first slow interval */
};

/* A single change point in the time of a call, by maximum likelihood for exponential times: the
 * split with the least n1 log(mean1) + n2 log(mean2). What the later calls lose against the earlier
 * ones must last and be true of most of them, so that a long call now and then is no slowdown. */
struct slowdown trend_slowdown(const double *calls, const double *times, size_t count);

/* How much the high-water mark of `levels` rose, if it rose through the second half of the first
 * `length` intervals; else 0. It may pause for one inner eighth. Earlier eighths count for as long
 * as they rose too. The same is tried on what is never given back, since a growing array peaks each
 * time it moves. */
double trend_growth(const double *levels, double length);

#endif
