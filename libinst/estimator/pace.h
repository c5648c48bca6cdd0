/* Which calls of one site take a shortcut, and the time of those that go untimed. Pure.
 *
 * While a thread's calls are too frequent for the budget, a site's calls come in runs of a random
 * length with one full call between. If two readings of the clock are still too much, only a run's
 * last call is timed, and its length x stands for the n before it:
 *
 *     total = sum(n x),    variance = sum((n (x - previous x))^2) / 2
 *
 * which is the successive-difference estimator of systematic sampling. A sample misses rare long
 * calls, so another thread looks in at each pulse, and notes the time if a call is under way. A
 * call that it finds is timed from there; one that it misses is shorter than a pulse. After any
 * long call all are timed for a while, so a site that often waits is exact. Times are in ticks. */
#ifndef INST_ESTIMATOR_PACE_H
#define INST_ESTIMATOR_PACE_H

#include "support/base.h"

enum { PACE_REVIEW_EVERY = 32 };

struct pace_rules {
    double budget; /* 0 if every call is to be full */
    double clock_cost;
    int64_t microsecond;
};

struct pace {
    uint32_t left;    /* of the run */
    uint32_t untimed; /* in the run, and not yet given a time */
    uint32_t full_calls;
    int64_t usual, barred_until;
    /* At the last review. */
    int64_t reviewed_at, site_time;
    uint64_t calls, thread_calls;
    uint32_t calls_since;
};

/* What untimed calls add to a total, and to its error. */
struct pace_credit {
    int64_t ticks;
    uint32_t calls;
    double variance;
    double bias; /* that may all lie on one side, and so adds up in full */
};

/* What a review goes by. */
struct pace_facts {
    int64_t now, site_time;
    uint64_t thread_calls;
    double full_cost, clocked_cost;
    int64_t pulse; /* the time between two; 0 if the calls must be timed */
    uint32_t random;
};

/* A call that is longer has its counts bounded like any region's, and ends its run. */
static inline int64_t pace_long(const struct pace_rules *rules)
{
    return 20 * rules->microsecond;
}

/* A call that ends sooner after a pulse may only have been held up by that pulse's thread. */
static inline int64_t pace_noticeable(const struct pace_rules *rules)
{
    return 200 * rules->microsecond;
}

/* After a full call, with no run under way. It may begin one. */
void pace_review(struct pace *pace, const struct pace_rules *rules, const struct pace_facts *facts);
/* After a run's last call, which took `length`. At most `spare` is credited. */
struct pace_credit pace_sample(struct pace *pace, const struct pace_rules *rules, int64_t length,
                               int64_t spare);
/* Ends a run early. */
struct pace_credit pace_cut(struct pace *pace, const struct pace_rules *rules, int64_t spare);
/* After any long call. */
void pace_bar(struct pace *pace, const struct pace_rules *rules, int64_t length, int64_t now);
/* For an untimed call that a pulse found at `found_at`, and that began after `earliest`. Returns
 * when it is taken to have begun, and adds to `bias`. */
int64_t pace_found(int64_t found_at, int64_t earliest, int64_t now, int64_t pulse, double *bias);

#endif
