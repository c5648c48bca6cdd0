#include "sources/usage/split.h"

#include <math.h>

#define MEMORY 0.9
#define LEAST_SLEEPINESS 0.01

static double length_of(const struct reading *stretch)
{
    double length = 0;
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
        length += stretch->occupied[each];
    return length;
}

static double asleep_in(const struct reading *stretch)
{
    return fmax(0, length_of(stretch) - stretch->on_cpu - stretch->queued);
}

void habits_learn(struct habit habits[OCCUPATION_COUNT], const struct reading *stretch)
{
    const double length = length_of(stretch);
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
        if (stretch->occupied[each] > 0.99 * length)
            habits[each] = (struct habit){MEMORY * habits[each].time + length,
                                          MEMORY * habits[each].asleep + asleep_in(stretch)};
}

static double sleepiness(const struct habit *habit)
{
    return habit->time > 0 ? fmax(LEAST_SLEEPINESS, habit->asleep / habit->time) : 0.5;
}

/* Water-filling: what one occupation has no room for goes round again. */
static void take_sleep(double awake[OCCUPATION_COUNT], const struct reading *stretch,
                       const struct habit habits[OCCUPATION_COUNT])
{
    double left = asleep_in(stretch);
    for (int32_t round = 0; round < OCCUPATION_COUNT && left > 0; round++) {
        double weights[OCCUPATION_COUNT], all = 0;
        for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
            all += weights[each] =
                awake[each] > 0 ? stretch->occupied[each] * sleepiness(&habits[each]) : 0;
        const double rate = all > 0 ? left / all : 0;
        for (enum occupation each = 0; each < OCCUPATION_COUNT; each++) {
            const double taken = fmin(awake[each], rate * weights[each]);
            awake[each] -= taken;
            left -= taken;
        }
    }
}

void split_stretch(const struct reading *stretch, const struct habit habits[OCCUPATION_COUNT],
                   double parts[PART_COUNT])
{
    double awake[OCCUPATION_COUNT], queued[OCCUPATION_COUNT];
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
        awake[each] = stretch->occupied[each];
    take_sleep(awake, stretch, habits);
    const double all_awake = length_of(stretch) - asleep_in(stretch);
    const double queued_share = all_awake > 0 ? fmin(1, stretch->queued / all_awake) : 0;
    for (enum occupation each = 0; each < OCCUPATION_COUNT; each++)
        queued[each] = queued_share * awake[each];
    const double own_cpu = awake[OCCUPATION_OWN] - queued[OCCUPATION_OWN],
                 io_cpu = awake[OCCUPATION_IO] - queued[OCCUPATION_IO],
                 other_cpu = (1 - queued_share) * all_awake - io_cpu;
    parts[PART_KERNEL] = own_cpu > 0 && other_cpu > 0
                             ? (stretch->kernel_ticks - io_cpu) * fmin(1, own_cpu / other_cpu)
                             : 0;
    parts[PART_COMPUTING] = own_cpu - parts[PART_KERNEL];
    parts[PART_MPI] = stretch->occupied[OCCUPATION_MPI] - queued[OCCUPATION_MPI];
    parts[PART_OPENMP] = stretch->occupied[OCCUPATION_OPENMP] - queued[OCCUPATION_OPENMP];
    parts[PART_IO] = stretch->occupied[OCCUPATION_IO] - queued[OCCUPATION_IO];
    parts[PART_QUEUED] = queued_share * all_awake;
    parts[PART_ASLEEP] = stretch->occupied[OCCUPATION_OWN] - awake[OCCUPATION_OWN];
}
