/* The estimator's errors, on programs whose truth is known. ESTIMATOR_RUNS sets the number of runs
 * of each shape, lengthens all to ten seconds, and prints the figures. */
#include "tests/unit/simulation.h"
#include "tests/unit/suites.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
enum { FEW_RUNS = 4 }; /* it is ten times as slow */
#else
enum { FEW_RUNS = 30 };
#endif

struct shape {
    const char *name;
    /* What the first region's entry does in this step, in units of its usual work. */
    void (*play)(struct simulation *, const struct shape *, uint64_t step, double ticks);
    double size;
    bool is_regular;
};

static double period_of_run, ticks_of_run, phase;

static void work(struct simulation *simulation, double ticks, double rate)
{
    const double jitter = 0.95 + 0.1 * simulation_chance(simulation);
    simulation_work(simulation, ticks * jitter, ticks * rate * 0.1,
                    floor(ticks * rate / 5000 + simulation_chance(simulation)));
}

/* One step of each period is three times as long, and three times as dense. */
static void periodic(struct simulation *simulation, const struct shape *shape, uint64_t step,
                     double ticks)
{
    const double factor =
        step % (uint64_t)(shape->size > 0 ? shape->size : period_of_run) == 1 ? 3 : 1;
    work(simulation, factor * ticks, factor);
}

/* The phases differ in density alone. */
static void alternating(struct simulation *simulation, const struct shape *shape, uint64_t step,
                        double ticks)
{
    work(simulation, ticks, step % 2 ? shape->size : 1);
}

static void in_phases(struct simulation *simulation, const struct shape *shape, uint64_t step,
                      double ticks)
{
    if (step == 0 || simulation_chance(simulation) < 1 / shape->size)
        phase = 0.5 + 2.5 * simulation_chance(simulation);
    work(simulation, ticks, phase);
}

static void with_heavy_tail(struct simulation *simulation, const struct shape *shape, uint64_t step,
                            double ticks)
{
    const double pareto = fmin(pow(1 - simulation_chance(simulation), -1 / shape->size), 2000);
    (void)step;
    work(simulation, ticks * pareto / 3, 1 + log(pareto));
}

/* The bursts hold most of the misses and all of the faults, and take time. */
static void with_bursts(struct simulation *simulation, const struct shape *shape, uint64_t step,
                        double ticks)
{
    (void)step;
    simulation_work(simulation, ticks, ticks * 0.01, 0);
    if (simulation_chance(simulation) < 1 / shape->size)
        simulation_work(simulation, 10000, shape->size * ticks * 0.02, 20);
}

/* Nothing in an entry's duration gives these away. */
static void with_hidden_bursts(struct simulation *simulation, const struct shape *shape,
                               uint64_t step, double ticks)
{
    const bool is_burst = simulation_chance(simulation) < 1 / shape->size;
    (void)step;
    simulation_work(simulation, ticks, ticks * 0.01 * (is_burst ? shape->size : 1), is_burst);
}

static void after_a_set_up(struct simulation *simulation, const struct shape *shape, uint64_t step,
                           double ticks)
{
    work(simulation, step == 0 ? fmax(ticks, shape->size * ticks_of_run) : ticks,
         step == 0 ? 2.5 : 1);
}

static const struct shape shapes[] = {
    {"periods 2 to 31", periodic, 0, true},
    {"a period of 2", periodic, 2, true},
    {"a period of 7", periodic, 7, true},
    {"alternating density", alternating, 3, true},
    {"phases of 30 steps", in_phases, 30, true},
    {"phases of 3,000 steps", in_phases, 3000, false},
    {"Pareto, 1.5", with_heavy_tail, 1.5, false},
    {"Pareto, 2.5", with_heavy_tail, 2.5, false},
    {"bursts, 1 in 10", with_bursts, 10, false},
    {"bursts, 1 in 100", with_bursts, 100, false},
    {"bursts, 1 in 1,000", with_bursts, 1000, false},
    {"bursts, 1 in 10,000", with_bursts, 10000, false},
    {"hidden bursts, 1 in 100", with_hidden_bursts, 100, false},
    {"hidden bursts, 1 in 10,000", with_hidden_bursts, 10000, false},
    {"a set-up of 0.5%", after_a_set_up, 0.005, false},
    {"a set-up of 20%", after_a_set_up, 0.2, false},
};

struct setting {
    const char *name;
    size_t groups;
    double ticks; /* of a usual entry */
    bool reads_all;
};

static const struct setting settings[] = {{"subset", 1, 1e4, false},
                                          {"turns", 6, 1e4, true},
                                          {"subset and turns", 6, 1e4, false},
                                          {"turns, 0.2 ms", 6, 2e5, false},
                                          {"turns, 100 ms", 6, 1e8, false}};

/* Bursts that no turn of a group has held leave no trace of their size. */
static bool can_be_seen(const struct shape *shape, const struct setting *setting, double seconds)
{
    const bool has_bursts = shape->play == with_bursts || shape->play == with_hidden_bursts;
    const double steps = seconds * 1e9 / (1.75 * setting->ticks);
    return !has_bursts || setting->groups == 1 ||
           steps / shape->size >= 8 * (double)setting->groups;
}

static int by_value(const void *left, const void *right)
{
    return ORDER_BY(*(const double *)left, *(const double *)right);
}

static void play(const struct shape *shape, const struct setting *setting, uint64_t seed,
                 double seconds, struct estimate estimates[REGIONS][EVENTS],
                 double truth[REGIONS][EVENTS])
{
    struct simulation *simulation = simulation_start(seed, setting->groups);
    simulation->scheme.reads_all = setting->reads_all;
    ticks_of_run = seconds * 1e9;
    const int64_t end = simulation->now + (int64_t)ticks_of_run;
    period_of_run = (double)(2 + seed % 30);
    for (uint64_t step = 0; simulation->now < end; step++) {
        simulation_enter(simulation, STEP);
        simulation_enter(simulation, FIRST);
        shape->play(simulation, shape, step, setting->ticks);
        simulation_leave(simulation, FIRST);
        work(simulation, setting->ticks / 4, 2);
        simulation_enter(simulation, SECOND);
        work(simulation, setting->ticks / 2, 0.5);
        simulation_leave(simulation, SECOND);
        simulation_leave(simulation, STEP);
    }
    simulation_finish(simulation, estimates, truth);
}

struct outcome {
    double covered;      /* the share of runs in which the truth was within two errors */
    double median_error; /* relative */
};

/* Of the first region's misses and faults, whichever does worse. */
static struct outcome try_shape(const struct shape *shape, const struct setting *setting,
                                size_t runs, double seconds)
{
    double hits[EVENTS] = {0}, *errors = must_alloc(runs, sizeof *errors);
    for (size_t run = 0; run < runs; run++) {
        struct estimate estimates[REGIONS][EVENTS];
        double truth[REGIONS][EVENTS];
        play(shape, setting, run + 1, seconds, estimates, truth);
        for (size_t e = MISSES; e <= FAULTS; e++)
            hits[e] += fabs(estimates[FIRST][e].count - truth[FIRST][e]) <=
                       2 * sqrt(estimates[FIRST][e].variance) + 1e-9 * truth[FIRST][e];
        errors[run] = sqrt(estimates[FIRST][MISSES].variance) / truth[FIRST][MISSES];
    }
    qsort(errors, runs, sizeof *errors, by_value);
    const struct outcome outcome = {fmin(hits[MISSES], hits[FAULTS]) / (double)runs,
                                    errors[runs / 2]};
    free(errors);
    return outcome;
}

static void check_shape(const struct shape *shape, const struct setting *setting, size_t asked)
{
    const bool has_many_entries = setting->ticks < 1e5;
    const double seconds = asked || !has_many_entries ? 10 : 1;
    const size_t runs = asked ? asked : has_many_entries ? FEW_RUNS : 2 * FEW_RUNS;
    if (!can_be_seen(shape, setting, seconds))
        return;
    const struct outcome outcome = try_shape(shape, setting, runs, seconds);
    /* A few runs can only show a share that is below the aim by more than chance. */
    const double aim = 0.93 - (asked ? 0 : 2 * sqrt(0.93 * 0.07 / (double)runs));
    if (asked || outcome.covered < aim)
        printf("\n%-17s %-27s within two errors %5.1f%%, median error %.2f%%", setting->name,
               shape->name, 100 * outcome.covered, 100 * outcome.median_error);
    CU_ASSERT(outcome.covered >= aim);
}

static void the_truth_lies_within_two_errors(void)
{
    const char *asked = getenv("ESTIMATOR_RUNS");
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        for (size_t j = 0; j < COUNT_OF(shapes); j++)
            check_shape(&shapes[j], &settings[i], asked ? strtoul(asked, NULL, 10) : 0);
}

static void regular_shapes_have_small_errors(void)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        for (size_t j = 0; j < COUNT_OF(shapes); j++)
            if (shapes[j].is_regular && settings[i].ticks < 1e6)
                CU_ASSERT(try_shape(&shapes[j], &settings[i], 3, 10).median_error < 0.03);
}

/* Now and then the program allocates, and the entry that follows is slow but takes no fault. */
static void a_region_gets_no_counts_from_outside(void)
{
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct estimate estimates[REGIONS][EVENTS];
        double truth[REGIONS][EVENTS];
        struct simulation *simulation = simulation_start(seed, 1);
        for (uint64_t step = 1; step <= 100000; step++) {
            if (step % 500 == 0)
                simulation_work(simulation, 5000, 0, 10);
            simulation_enter(simulation, FIRST);
            simulation_work(simulation, step % 500 == 0 ? 3e5 * (double)seed * (double)seed : 300,
                            0, 0);
            simulation_leave(simulation, FIRST);
        }
        simulation_finish(simulation, estimates, truth);
        CU_ASSERT(estimates[FIRST][FAULTS].count == 0 && estimates[PROGRAM][FAULTS].count == 2000);
    }
}

static void a_rare_long_entry_is_not_missed(void)
{
    struct estimate estimates[REGIONS][EVENTS];
    double truth[REGIONS][EVENTS];
    struct simulation *simulation = simulation_start(1, 1);
    for (uint64_t step = 1; step <= 100000; step++) {
        simulation_enter(simulation, FIRST);
        simulation_work(simulation, step % 30000 ? 300 : 5e7, 0, step % 30000 ? 0 : 100000);
        simulation_leave(simulation, FIRST);
    }
    simulation_finish(simulation, estimates, truth);
    CU_ASSERT_DOUBLE_EQUAL(estimates[FIRST][FAULTS].count, 300000, 10000);
}

static void reading_keeps_to_the_budget(void)
{
    struct estimate estimates[REGIONS][EVENTS];
    double truth[REGIONS][EVENTS];
    for (size_t groups = 1; groups <= 6; groups += 5) {
        struct simulation *simulation = simulation_start(1, groups);
        const int64_t start = simulation->now, steps = 5000000;
        for (int64_t step = 0; step < steps; step++) {
            simulation_enter(simulation, STEP);
            simulation_enter(simulation, FIRST);
            simulation_work(simulation, 1000, 1, 0);
            simulation_leave(simulation, FIRST);
            simulation_leave(simulation, STEP);
        }
        CU_ASSERT(simulation->now - start < steps * 1015);
        simulation_finish(simulation, estimates, truth);
    }
}

void add_estimator_tests(void)
{
    CU_pSuite suite = CU_add_suite("estimator", NULL, NULL);
    CU_add_test(suite, "the truth lies within two errors", the_truth_lies_within_two_errors);
    CU_add_test(suite, "regular shapes have small errors", regular_shapes_have_small_errors);
    CU_add_test(suite, "a region gets no counts from outside",
                a_region_gets_no_counts_from_outside);
    CU_add_test(suite, "a rare long entry is not missed", a_rare_long_entry_is_not_missed);
    CU_add_test(suite, "reading keeps to the budget", reading_keeps_to_the_budget);
}
