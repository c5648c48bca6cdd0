#include "estimator/pace.h"

#include "estimator/estimate.h"

#include <math.h>

enum {
    /* In microseconds. Calls within this of their quickest count as waiting for nobody anyway. */
    LONGEST_UNTIMED = 2,
    /* Runs end well before the counters' estimator would take them for a pause. */
    RUN_MICROSECONDS = 100,
    SHORTEST_RUN = 8,
    LONGEST_RUN = 128,
    /* A site stays timed while long calls take more than one part in so many of the time. */
    BAR_IN_LENGTHS = 16,
    LONGEST_BAR = 1000000,
    LEAST_PART_OF_PULSE = 16,
};

void pace_review(struct pace *pace, const struct pace_rules *rules, const struct pace_facts *facts)
{
    const double period = (double)(facts->now - pace->reviewed_at) /
                          fmax(1, (double)(facts->thread_calls - pace->thread_calls));
    const int64_t mean = (facts->site_time - pace->site_time) /
                         (pace->calls_since + pace->full_calls + !pace->full_calls);
    pace->reviewed_at = facts->now;
    pace->site_time = facts->site_time;
    pace->thread_calls = facts->thread_calls;
    pace->calls += pace->calls_since + pace->full_calls;
    pace->full_calls = pace->calls_since = 0;
    /* The other half of the budget is for the counters and the samples. */
    const double allowed = rules->budget / 2 * period;
    if (!(rules->budget > 0) || facts->full_cost <= allowed || mean > pace_long(rules))
        return;
    const uint32_t run = (uint32_t)fmax(
        SHORTEST_RUN, fmin(LONGEST_RUN, RUN_MICROSECONDS * (double)rules->microsecond / period));
    pace->calls_since = pace->left = run / 2 + facts->random % run;
    /* A pulse is in doubt from the first untimed call on, which a small gain does not repay.
     */
    const bool repays =
        (double)pace->calls * facts->clocked_cost > (double)facts->pulse / LEAST_PART_OF_PULSE;
    if (facts->pulse && repays && facts->now > pace->barred_until &&
        facts->clocked_cost > allowed && mean < LONGEST_UNTIMED * rules->microsecond)
        pace->untimed = pace->left - 1;
    if (!pace->usual)
        pace->usual = mean;
}

static struct pace_credit credit(struct pace *pace, const struct pace_rules *rules, int64_t length,
                                 int64_t spare)
{
    const int64_t calls = pace->untimed, wanted = calls * length;
    const int64_t ticks = wanted < spare ? wanted : spare > 0 ? spare : 0;
    pace->untimed = 0;
    /* Reading the clock changes how long so short a call takes. */
    return (struct pace_credit){ticks, (uint32_t)calls,
                                square((double)(ticks - calls * pace->usual)) / 2,
                                (double)(wanted - ticks) + (double)calls * rules->clock_cost};
}

struct pace_credit pace_sample(struct pace *pace, const struct pace_rules *rules, int64_t length,
                               int64_t spare)
{
    length =
        (int64_t)fmax(0, fmin((double)length - rules->clock_cost, (double)pace_noticeable(rules)));
    const struct pace_credit result = credit(pace, rules, length, spare);
    if (length < pace_long(rules))
        pace->usual = length;
    return result;
}

struct pace_credit pace_cut(struct pace *pace, const struct pace_rules *rules, int64_t spare)
{
    pace->untimed = pace->untimed > pace->left ? pace->untimed - pace->left : 0;
    pace->calls_since -= pace->left;
    pace->left = 0;
    return credit(pace, rules, pace->usual, spare);
}

void pace_bar(struct pace *pace, const struct pace_rules *rules, int64_t length, int64_t now)
{
    const int64_t most = LONGEST_BAR * rules->microsecond,
                  until = now + (length < most / BAR_IN_LENGTHS ? BAR_IN_LENGTHS * length : most);
    pace->barred_until = until > pace->barred_until ? until : pace->barred_until;
}

/* A call shorter than a pulse is found by chance, and stands for others that were not. */
int64_t pace_found(int64_t found_at, int64_t earliest, int64_t now, int64_t pulse, double *bias)
{
    earliest = earliest > found_at - pulse ? earliest : found_at - pulse;
    const int64_t began_at = earliest < found_at ? earliest + (found_at - earliest) / 2 : earliest;
    *bias += fmax((double)(found_at - began_at), (double)(pulse - (now - began_at)));
    return began_at;
}
