/* The gate and the search for steps, on made-up histories. */
#include "tests/unit/suites.h"
#include "tools/query/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

#define LIMIT 0.05
enum { LONGEST = 64 };

/* Box and Muller's normal deviates, around 1. */
static double noisy(unsigned short seed[3], double noise)
{
    return 1 + noise * sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

struct rates {
    double passed, caught; /* of unchanged runs, and of those that are 15% slower */
};

static struct rates gate_rates(size_t earlier, double noise, int histories)
{
    enum { LAST_RUNS = 10 };
    unsigned short seed[3] = {1, 2, 3};
    double times[LONGEST], passed = 0, caught = 0;
    for (int history = 0; history < histories; history++) {
        for (size_t i = 0; i < earlier; i++)
            times[i] = noisy(seed, noise);
        const double ceiling = predict_next(times, earlier, LIMIT).ceiling;
        for (int i = 0; i < LAST_RUNS; i++) {
            passed += noisy(seed, noise) <= ceiling;
            caught += 1.15 * noisy(seed, noise) > ceiling;
        }
    }
    return (struct rates){passed / histories / LAST_RUNS, caught / histories / LAST_RUNS};
}

static void the_gate_passes_noise_and_catches_slowdowns(void)
{
    for (size_t earlier = 15; earlier <= 30; earlier *= 2) {
        const struct rates rates = gate_rates(earlier, 0.03, 10000);
        CU_ASSERT(rates.passed >= 0.99);
        CU_ASSERT(rates.caught >= 0.95);
    }
}

static void five_earlier_runs_nearly_do(void)
{
    const struct rates quiet = gate_rates(5, 0.03, 10000), loud = gate_rates(5, 0.15, 10000);
    CU_ASSERT(quiet.passed >= 0.985 && quiet.caught >= 0.9);
    CU_ASSERT(loud.passed >= 0.98);
}

/* With one degree of freedom more or less, t would differ by 0.1. */
static void the_ceiling_is_students_bound(void)
{
    const double six[] = {9, 11, 9, 11, 9, 11}, seven[] = {9, 11, 9, 11, 9, 11, 10};
    CU_ASSERT_DOUBLE_EQUAL(predict_next(six, 6, 0).ceiling, 10 + 3.573 * sqrt(1.2 * 7 / 6), 0.01);
    CU_ASSERT_DOUBLE_EQUAL(predict_next(seven, 7, 0).ceiling, 10 + 3.320 * sqrt(8.0 / 7), 0.01);
    CU_ASSERT_DOUBLE_EQUAL(predict_next(six, 6, 0.5).ceiling, 15, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(predict_next(six, 1, LIMIT).ceiling, 9.45, 1e-9);
    CU_ASSERT_EQUAL(predict_next((double[]){0, 0, 0}, 3, LIMIT).ceiling, 0);
}

static void an_old_level_does_not_widen_the_spread(void)
{
    const double times[] = {2.02, 1.98, 2, 2.01, 1.01, 0.99, 1, 1.01};
    const struct prediction prediction = predict_next(times, COUNT_OF(times), LIMIT);
    CU_ASSERT_EQUAL(prediction.first, 4);
    CU_ASSERT(prediction.ceiling < 1.1);
}

static void steps_are_found_where_they_are(void)
{
    enum { HISTORIES = 2000, RUNS = 24, UP = 9, DOWN = 17 };
    unsigned short seed[3] = {1, 2, 3};
    int imagined = 0, found = 0;
    for (int history = 0; history < HISTORIES; history++) {
        double times[RUNS];
        size_t steps[MOST_STEPS];
        for (size_t i = 0; i < RUNS; i++)
            times[i] = noisy(seed, 0.03);
        imagined += find_steps(times, RUNS, steps) > 0;
        for (size_t i = UP; i < DOWN; i++)
            times[i] *= 1.2;
        found += find_steps(times, RUNS, steps) == 2 && steps[0] == UP && steps[1] == DOWN;
    }
    CU_ASSERT(imagined < 0.03 * HISTORIES);
    CU_ASSERT(found > 0.9 * HISTORIES);
}

void add_comparison_tests(void)
{
    CU_pSuite suite = CU_add_suite("comparison", NULL, NULL);
    CU_ADD_TEST(suite, the_gate_passes_noise_and_catches_slowdowns);
    CU_ADD_TEST(suite, five_earlier_runs_nearly_do);
    CU_ADD_TEST(suite, the_ceiling_is_students_bound);
    CU_ADD_TEST(suite, an_old_level_does_not_widen_the_spread);
    CU_ADD_TEST(suite, steps_are_found_where_they_are);
}
