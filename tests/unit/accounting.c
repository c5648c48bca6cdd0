/* The time axis and the split of time, on a clock that is made up. */
#include "format/intervals.h"
#include "sources/usage/split.h"
#include "tests/unit/suites.h"

#include <math.h>

static void an_hour_takes_as_many_intervals_as_a_minute(void)
{
    const double start = 1.7e9 + 0.3, step = 0.125;
    struct intervals intervals = intervals_from(start);
    struct series calls, memory;
    series_start(&calls, COMBINE_SUM, true, 0);
    series_start(&memory, COMBINE_MAX, true, 0);
    for (int32_t tick = 1; tick <= 3600 * 8; tick++) {
        const double now = start + tick * step;
        while (!intervals_reach(&intervals, now)) {
            series_widen(&calls, &intervals);
            series_widen(&memory, &intervals);
            intervals_widen(&intervals);
        }
        series_add(&calls, &intervals, now - step, now, tick <= 1800 * 8 ? 7 : 0);
        series_add(&memory, &intervals, now - step, now, tick == 999 ? 1e9 : tick);
        if (tick < 60 * 8 || tick % 240)
            continue;
        double sum = 0, late = 0, peak = 0;
        for (uint32_t i = 0; i < intervals.count; i++) {
            sum += calls.values[i];
            late += intervals.start + i * intervals.width > start + 1800 ? calls.values[i] : 0;
            peak = fmax(peak, memory.values[i]);
        }
        CU_ASSERT(intervals.count >= MOST_INTERVALS / 2 && intervals.count <= MOST_INTERVALS);
        CU_ASSERT(fmod(intervals.start, intervals.width) == 0 && intervals.start <= start);
        CU_ASSERT(sum == 7 * fmin(tick, 1800 * 8) && late == 0);
        CU_ASSERT(peak == (tick < 999 ? tick : 1e9));
    }
}

static void sleep_goes_to_the_occupation_that_sleeps(void)
{
    struct habit habits[OCCUPATION_COUNT] = {{0}};
    double parts[PART_COUNT];
    habits_learn(habits, &(struct reading){.occupied[OCCUPATION_OWN] = 1, .on_cpu = 1});
    habits_learn(habits, &(struct reading){.occupied[OCCUPATION_IO] = 1, .on_cpu = 0.5});
    split_stretch(&(struct reading){.occupied = {[OCCUPATION_OWN] = 6, [OCCUPATION_IO] = 4},
                                    .on_cpu = 8,
                                    .kernel_ticks = 3},
                  habits, parts);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_COMPUTING], 5, 0.15);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_KERNEL], 1, 0.15);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_IO], 4, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_ASLEEP], 0, 0.15);
}

static void queueing_within_mpi_is_queueing(void)
{
    const struct habit habits[OCCUPATION_COUNT] = {
        [OCCUPATION_OWN] = {1, 1}, [OCCUPATION_MPI] = {1, 0}};
    double parts[PART_COUNT];
    split_stretch(&(struct reading){.occupied = {[OCCUPATION_OWN] = 2, [OCCUPATION_MPI] = 10},
                                    .on_cpu = 2,
                                    .queued = 8},
                  habits, parts);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_QUEUED], 8, 1e-9);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_MPI], 2, 0.15);
    CU_ASSERT_DOUBLE_EQUAL(parts[PART_ASLEEP], 2, 0.15);
}

static void every_second_is_given_once(void)
{
    uint64_t random = HASH_START;
    for (int32_t trial = 0; trial < 2000; trial++) {
        double draws[2 * OCCUPATION_COUNT + 3], parts[PART_COUNT], length = 0, sum = 0;
        for (size_t i = 0; i < COUNT_OF(draws); i++) {
            random = hash_bytes(random, &trial, sizeof trial);
            draws[i] = fmax(0, (double)(random >> 20 & 1023) / 800 - 0.25);
        }
        struct reading stretch = {0};
        struct habit habits[OCCUPATION_COUNT];
        for (enum occupation each = 0; each < OCCUPATION_COUNT; each++) {
            length += stretch.occupied[each] = draws[each];
            habits[each] = (struct habit){1, draws[OCCUPATION_COUNT + each]};
        }
        stretch.on_cpu = length * draws[8];
        stretch.queued = length * draws[9] / 2;
        stretch.kernel_ticks = stretch.on_cpu * draws[10];
        split_stretch(&stretch, habits, parts);
        for (enum part part = 0; part < PART_COUNT; part++) {
            CU_ASSERT(part <= PART_KERNEL || parts[part] > -1e-9);
            sum += parts[part];
        }
        CU_ASSERT_DOUBLE_EQUAL(sum, length, 1e-9);
    }
}

void add_accounting_tests(void)
{
    CU_pSuite suite = CU_add_suite("accounting", NULL, NULL);
    CU_add_test(suite, "an hour takes as many intervals as a minute",
                an_hour_takes_as_many_intervals_as_a_minute);
    CU_add_test(suite, "sleep goes to the occupation that sleeps",
                sleep_goes_to_the_occupation_that_sleeps);
    CU_add_test(suite, "queueing within MPI is queueing", queueing_within_mpi_is_queueing);
    CU_add_test(suite, "every second is given once", every_second_is_given_once);
}
