/* Gives each second of a stretch of a thread's life to one of seven parts.
 *
 * The time of each occupation is known exactly, but the kernel's accounts only for the stretch as a
 * whole. Time asleep goes to the occupations by how much each has slept in stretches that it had to
 * itself. Queueing goes by the time awake. File I/O is taken to run in the kernel, and the rest of
 * the kernel's time goes by the time on a CPU. Pure. */
#ifndef INST_SOURCES_USAGE_SPLIT_H
#define INST_SOURCES_USAGE_SPLIT_H

#include "core/threads.h"

/* These are running totals, or the difference of two. All are in seconds. */
struct reading {
    double occupied[OCCUPATION_COUNT];
    double on_cpu, queued;
    double kernel_ticks, user_ticks; /* as the timer's interrupts found the thread */
};

enum part {
    PART_COMPUTING,
    PART_KERNEL,
    PART_MPI,
    PART_OPENMP,
    PART_IO,
    PART_QUEUED,
    PART_ASLEEP,
    PART_COUNT,
};

/* Sums over an occupation's own stretches, in which older ones weigh less. */
struct habit {
    double time, asleep;
};

void habits_learn(struct habit habits[OCCUPATION_COUNT], const struct reading *stretch);
/* The kernel's part is sampled, so it and computing are only right as sums over many stretches. */
void split_stretch(const struct reading *stretch, const struct habit habits[OCCUPATION_COUNT],
                   double parts[PART_COUNT]);

#endif
