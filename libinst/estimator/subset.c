#include "estimator/subset.h"

#include <math.h>

enum {
    /* With fewer, a sample's own spread is no guide to what it has missed. */
    ENOUGH_TO_TRUST = 10,
    ENOUGH_LONG_ENTRIES = 30,
};

void audit_add(struct audit *audit, double weight, double count)
{
    const double expanded = (weight - 1) * count, variance = weight * expanded * count;
    audit->unexplained -= expanded;
    audit->variance += variance;
    audit->largest = fmax(audit->largest, variance);
}

void stratum_add(struct stratum *stratum, uint32_t weight)
{
    const double others = weight - 1.0;
    stratum->drawn++;
    stratum->weight += others;
    stratum->spread += others * weight;
}

void stratum_sums_add(struct stratum_sums *sums, uint32_t weight, double count)
{
    const double others = weight - 1.0;
    sums->weighted += others * count;
    sums->largest = fmax(sums->largest, count);
    sums->cross += others * weight * count;
    sums->squares += others * weight * count * count;
}

struct estimate subset_unread(const struct stratum *stratum, const struct stratum_sums *sums,
                              double fallback)
{
    const double mean = stratum->weight > 0 ? sums->weighted / stratum->weight : fallback;
    struct estimate unread = {.count = stratum->unread * mean};
    /* One entry or none says nothing about the spread, so the error is then the whole. */
    unread.variance = square(unread.count);
    if (stratum->drawn > 1)
        unread.variance = with_one_more(
            square(stratum->unread / stratum->weight) *
                fmax(0, sums->squares - 2 * mean * sums->cross + square(mean) * stratum->spread) *
                small_sample_factor(stratum->drawn),
            fmax(1, sums->largest) * stratum->unread / stratum->drawn);
    return unread;
}

/* Two standard errors must reach whatever may be missing, with a margin since that is a bound and
 * no mean. */
static double variance_to_reach(double distance)
{
    return square(distance / 1.5);
}

static double beyond_noise(double amount, double noise)
{
    return amount > noise ? sqrt(square(amount) - square(noise)) : 0;
}

void subset_heed_audit(struct estimate *unread, const struct stratum_sums *sums,
                       const struct audit *audit, double share)
{
    const double noise = 2 * sqrt(audit->variance);
    /* Kish's effective sample size, of the entries that counted anything. */
    const double witnesses = sums->squares > 0 ? square(sums->weighted) / sums->squares : 0;
    /* Any region may hold all that is missing. Where few draws decide, it may hide in the noise. */
    const bool is_suspect = audit->unexplained > noise || witnesses < ENOUGH_TO_TRUST ||
                            audit->variance < ENOUGH_TO_TRUST * audit->largest;
    const double missing = is_suspect ? fmax(0, audit->unexplained + noise) : 0;
    /* A surplus is what reading adds to an entry, and so is shared by their number. */
    const double surplus = share * beyond_noise(-audit->unexplained - audit->unusual, noise);
    unread->variance +=
        variance_to_reach(missing) + variance_to_reach(fmin(surplus, unread->count));
}

void subset_heed_total(struct estimate *unread, double total)
{
    unread->count = fmin(unread->count, total);
    unread->variance =
        fmin(unread->variance, variance_to_reach(fmax(unread->count, total - unread->count)));
}

void subset_heed_bounds(struct estimate *unread, const struct stratum *stratum, double least,
                        double most)
{
    unread->count = fmin(fmax(unread->count, least), most);
    const double bounded = variance_to_reach(fmax(most - unread->count, unread->count - least));
    /* Long entries are of many kinds, so one more of them may be anything that the bounds allow. */
    const double sampled = unread->variance + bounded / fmax(1, stratum->drawn);
    unread->variance = stratum->drawn < ENOUGH_LONG_ENTRIES ? bounded : fmin(bounded, sampled);
}
