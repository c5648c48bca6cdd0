/* The estimates of waiting, on made-up calls. */
#include "format/calls.h"
#include "tests/unit/suites.h"
#include "tools/store/wait_estimate.h"

#include <math.h>
#include <stdlib.h>

/* Short calls that seldom wait, and now and then a long wait. Chances follow the whole step. */
static void errors_of_matched_calls_cover_the_truth(void)
{
    enum { RUNS = 200, CALLS = 20000 };
    unsigned short seed[3] = {1, 2, 3};
    int covered = 0, close = 0;
    for (int run = 0; run < RUNS; run++) {
        struct match_sample sample = {0};
        double time = 0, truth = 0;
        for (int call = 0; call < CALLS; call++) {
            const double luck = erand48(seed),
                         wait = (luck < 0.001 ? 0.1
                                 : luck < 0.3 ? 1e-4
                                              : 0) *
                                erand48(seed),
                         chance = fmin(1, (wait + 2e-4) / 0.01);
            time += wait + 1e-5;
            truth += wait;
            if (erand48(seed) < chance)
                match_sample_add(&sample, wait + 1e-5, wait, chance);
        }
        const struct wait_estimate estimate = wait_of_matches(&sample, time);
        covered += fabs(estimate.time - truth) <= 2 * estimate.error;
        close += fabs(estimate.time - truth) <= 0.05 * truth;
    }
    CU_ASSERT(covered >= 0.95 * RUNS);
    CU_ASSERT(close >= 0.95 * RUNS);
}

static struct wait_estimate of_receives(double each, double quick, double best, bool spans_nodes)
{
    enum { MESSAGES = 1000, QUICK = 100, BYTES = 1 << 20 };
    const double row[] = {MESSAGES * each, 0,     MESSAGES * each,      MESSAGES, QUICK * quick,
                          QUICK * quick,   QUICK, (double)QUICK * BYTES};
    return wait_of_episodes(row, best, spans_nodes);
}

static void the_quickest_messages_give_the_transfer(void)
{
    CU_ASSERT_DOUBLE_EQUAL(of_receives(5e-3, 2e-4, 2e-4, false).time, 4.8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(of_receives(2e-4, 2e-4, 2e-4, false).time, 0, 1e-9);
}

static void a_rank_that_always_waits_is_judged_by_the_others(void)
{
    CU_ASSERT_DOUBLE_EQUAL(of_receives(5e-3, 5e-3, 2e-4, false).time, 4.8, 0.15);
}

static void a_slow_network_may_be_the_cause_between_nodes(void)
{
    const struct wait_estimate wait = of_receives(5e-3, 5e-3, 2e-4, true);
    CU_ASSERT(wait.time <= 2 * wait.error);
}

void add_waiting_tests(void)
{
    CU_pSuite suite = CU_add_suite("waiting", NULL, NULL);
    CU_add_test(suite, "errors of matched calls cover the truth",
                errors_of_matched_calls_cover_the_truth);
    CU_add_test(suite, "the quickest messages give the transfer",
                the_quickest_messages_give_the_transfer);
    CU_add_test(suite, "a rank that always waits is judged by the others",
                a_rank_that_always_waits_is_judged_by_the_others);
    CU_add_test(suite, "a slow network may be the cause between nodes",
                a_slow_network_may_be_the_cause_between_nodes);
}
