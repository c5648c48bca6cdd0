/* The time of untimed calls, on a made-up thread whose ticks are nanoseconds. */
#include "estimator/pace.h"
#include "tests/unit/suites.h"

#include <math.h>
#include <stdlib.h>

enum { PULSE = 31250000, CLOCK = 10, RUNS = 20, CALLS = 400000 };
static const struct pace_rules rules = {0.01, CLOCK, 1000};

/* One call in `one_in` takes `rare`, and one gap in 1000 takes `pause`. */
struct shape {
    int64_t usual, gap, one_in, rare, pause;
};

struct outcome {
    double truth, time, variance, bias, untimed;
};

static void add(struct outcome *outcome, struct pace_credit credit)
{
    outcome->time += (double)credit.ticks;
    outcome->variance += credit.variance;
    outcome->bias += credit.bias;
    outcome->untimed += credit.calls;
}

static struct outcome play(struct shape shape, unsigned short number)
{
    unsigned short seed[3] = {number, 7, 9};
    struct outcome outcome = {0};
    struct pace pace = {0};
    int64_t now = (int64_t)(PULSE * erand48(seed)), reviewed_at = 0;
    for (uint64_t call = 0; call < CALLS; call++) {
        now += erand48(seed) < 1e-3 ? shape.pause : shape.gap;
        const int64_t began_at = now, found_at = (now / PULSE + 1) * PULSE;
        const bool is_rare = shape.one_in && erand48(seed) * (double)shape.one_in < 1;
        int64_t length =
            (int64_t)((double)(is_rare ? shape.rare : shape.usual) * (0.5 + erand48(seed)));
        now += length;
        outcome.truth += (double)length;
        if (!pace.left) {
            outcome.time += (double)length;
            if (++pace.full_calls >= PACE_REVIEW_EVERY || pace.calls_since)
                pace_review(&pace, &rules,
                            &(struct pace_facts){reviewed_at = now, (int64_t)outcome.time, call,
                                                 110, 40, PULSE, (uint32_t)nrand48(seed)});
            continue;
        }
        if (--pace.left && pace.untimed) {
            if (now - found_at < pace_noticeable(&rules))
                continue;
            length = now - pace_found(found_at, reviewed_at, now, PULSE, &outcome.bias);
        } else if (pace.untimed) {
            add(&outcome, pace_sample(&pace, &rules, now - began_at + CLOCK, 1000000));
        }
        outcome.time += (double)length;
        if (length > pace_long(&rules)) {
            add(&outcome, pace_cut(&pace, &rules, 1000000));
            pace_bar(&pace, &rules, length, reviewed_at = now);
        }
    }
    return outcome;
}

static void the_error_covers_the_truth(void)
{
    static const struct shape shapes[] = {{50, 10, 0, 0, 10},
                                          {1500, 100, 0, 0, 100},
                                          {50, 200, 0, 0, 1000000},
                                          {100, 50, 100, 10000, 50},
                                          {100, 50, 3000, 150000, 50},
                                          {100, 50, 10000, 2000000, 50},
                                          {100, 50, 50000, 20000000, 50},
                                          {100, 50, 200000, 1000000000, 50},
                                          {100, 50, 20000, 2000000, 3000000}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int covered = 0;
        for (int run = 0; run < RUNS; run++) {
            const struct outcome outcome = play(shapes[i], (unsigned short)run);
            const double error = sqrt(outcome.variance + outcome.bias * outcome.bias +
                                      (outcome.untimed > 0 ? (double)PULSE * PULSE : 0));
            covered += fabs(outcome.time - outcome.truth) <= 2 * error + 1;
        }
        CU_ASSERT(covered >= 0.95 * RUNS);
    }
}

static void regular_calls_go_untimed_and_come_out_right(void)
{
    const struct outcome outcome = play((struct shape){50, 10, 0, 0, 10}, 1);
    CU_ASSERT(outcome.untimed > 0.8 * CALLS);
    CU_ASSERT_DOUBLE_EQUAL(outcome.time / outcome.truth, 1, 0.02);
}

static void calls_that_the_budget_affords_are_all_timed(void)
{
    const struct outcome seldom = play((struct shape){50, 50000, 0, 0, 50000}, 1),
                         lengthy = play((struct shape){5000, 10, 0, 0, 10}, 1);
    CU_ASSERT(seldom.untimed == 0 && seldom.time == seldom.truth);
    CU_ASSERT(lengthy.untimed == 0 && lengthy.time == lengthy.truth);
}

static void a_site_that_often_waits_stays_timed(void)
{
    const struct outcome outcome = play((struct shape){100, 50, 1000, 1000000, 50}, 1);
    CU_ASSERT(outcome.untimed < 0.05 * CALLS);
}

void add_pace_tests(void)
{
    CU_pSuite suite = CU_add_suite("pace", NULL, NULL);
    CU_add_test(suite, "the error covers the truth", the_error_covers_the_truth);
    CU_add_test(suite, "regular calls go untimed and come out right",
                regular_calls_go_untimed_and_come_out_right);
    CU_add_test(suite, "calls that the budget affords are all timed",
                calls_that_the_budget_affords_are_all_timed);
    CU_add_test(suite, "a site that often waits stays timed", a_site_that_often_waits_stays_timed);
}
