/* One event of a region, when groups of events take turns.
 *
 * The work m of every turn is known, by the anchor event or by time, but the count x only of those
 * in which the event's group had the counters. Groups come in random order, so those turns are a
 * cluster sample, and the ratio estimator applies:
 *
 *     r = sum(x) / sum(m)
 *     total = r M
 *     variance = (1 - f) (M / sum(m))^2 sum((x - r m)^2)
 *
 * where M is all the work, and f the share of it that was counted. Two things guard against turns
 * that are unlike the rest, such as a set-up. The heaviest turn that was counted stands for itself
 * alone. And whatever makes an uncounted turn heavier or lighter than their mean m' may be wholly
 * unlike the rest, which adds r^2 sum((m - m')^2). */
#ifndef INST_ESTIMATOR_TURNS_H
#define INST_ESTIMATOR_TURNS_H

#include "estimator/estimate.h"

struct turn_sums {
    double turns, work, count;                 /* of the counted ones but the heaviest */
    double work_squares, cross, count_squares; /* sums of mm, mx and xx */
    double largest_residual;                   /* x - r m, by the r of its time */
    double heaviest_work, heaviest_count;
    double uncounted_turns, uncounted_work, uncounted_squares, heaviest_uncounted;
};

void turn_sums_add(struct turn_sums *sums, double work, bool is_counted, double count);
/* `work` is the region's whole, with its own error; its coverage is that of the subset. */
struct estimate turns_total(const struct turn_sums *sums, struct estimate work);

#endif
