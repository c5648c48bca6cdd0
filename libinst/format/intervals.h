/* Series of values over a bounded number of intervals. Pure: the caller gives the times, in seconds
 * since 1970. */
#ifndef INST_FORMAT_INTERVALS_H
#define INST_FORMAT_INTERVALS_H

#include "format/tables.h"

enum { MOST_INTERVALS = 200 };
#define NARROWEST_INTERVAL (1.0 / 32)

struct intervals {
    double start, width; /* the start is a multiple of the width */
    uint32_t count;
};

struct series {
    enum combination combine;
    bool is_whole_numbers;
    double values[MOST_INTERVALS]; /* NaN where unknown */
};

struct intervals intervals_from(double start);
/* Makes intervals up to `end`. False if they must first be widened, as often as it takes. */
bool intervals_reach(struct intervals *intervals, double end);
/* Widen every series before the intervals themselves. */
void series_widen(struct series *series, const struct intervals *intervals);
void intervals_widen(struct intervals *intervals);

/* The first `known` intervals are zero, and the rest unknown. */
void series_start(struct series *series, enum combination combine, bool is_whole_numbers,
                  uint32_t known);
/* An amount is spread evenly from `from` to `to`; a level holds for all of that stretch. */
void series_add(struct series *series, const struct intervals *intervals, double from, double to,
                double value);

#endif
