/* One count of a region whose entries are read on a random subset.
 *
 * Each entry is drawn with a chance of 1/w that is fixed before it begins, so a drawn one stands
 * for v = w - 1 unread ones. Entries are post-stratified by their duration, which is always known,
 * into usual and long ones. Within a stratum, Hájek's form of the Horvitz-Thompson estimator gives
 *
 *     mean = sum(v x) / sum(v)
 *     unread total = N mean
 *     variance = (N / sum(v))^2 sum(v (v + 1) (x - mean)^2)
 *
 * for N unread entries. A sample says nothing of bursts that it has missed, so the error also has
 * to cover what the audit leaves unexplained. */
#ifndef INST_ESTIMATOR_SUBSET_H
#define INST_ESTIMATOR_SUBSET_H

#include "estimator/estimate.h"

struct stratum {
    double unread, drawn;
    double weight, spread; /* sums of v and v(v+1) */
};

struct stratum_sums {
    double weighted, cross, squares; /* sums of vx, v(v+1)x and v(v+1)xx */
    double largest;                  /* x */
};

/* The same draws, applied to all that a thread does, should add up to its exact total. These are
 * the sums over the stretches between its reads. */
struct audit {
    double total;       /* exact, from the first unread entry on */
    double unexplained; /* counts of unread stretches, less (w - 1) x for each drawn one */
    double variance;    /* of that: sum(w (w - 1) x x) */
    double largest;     /* term of that sum */
    double unusual;     /* counts of unread stretches that ended with a long part */
};

void audit_add(struct audit *audit, double weight, double count);
void stratum_add(struct stratum *stratum, uint32_t weight);
void stratum_sums_add(struct stratum_sums *sums, uint32_t weight, double count);

/* The total of the stratum's unread entries. `fallback` is the mean to take if none was drawn. */
struct estimate subset_unread(const struct stratum *stratum, const struct stratum_sums *sums,
                              double fallback);
/* Widens the estimate of the usual stratum, which has `share` of the thread's unread entries. */
void subset_heed_audit(struct estimate *unread, const struct stratum_sums *sums,
                       const struct audit *audit, double share);
/* No part has counted more than the whole. */
void subset_heed_total(struct estimate *unread, double total);
/* Holds the estimate of the long stratum to the least and most that it can be. */
void subset_heed_bounds(struct estimate *unread, const struct stratum *stratum, double least,
                        double most);

#endif
