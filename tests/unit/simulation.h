/* A thread with a clock and counters that are made up, for the real estimator to measure. */
#ifndef INST_TESTS_UNIT_SIMULATION_H
#define INST_TESTS_UNIT_SIMULATION_H

#include "estimator/ledger.h"

enum { PROGRAM, STEP, FIRST, SECOND, REGIONS };
/* Ticks are nanoseconds. CYCLES is in every group, and the others take turns if there are several.
 */
enum { CYCLES, MISSES, FAULTS, FILLER, EVENTS };

struct simulation {
    struct scheme scheme;
    struct reader *reader;
    struct ledger *ledgers[REGIONS];
    int64_t now;
    uint64_t random;
    size_t group;
    uint64_t counted[EVENTS], unread[EVENTS]; /* in all; since the last read */
    uint64_t at_entry[REGIONS][EVENTS];
    double truth[REGIONS][EVENTS];
};

struct simulation *simulation_start(uint64_t seed, size_t groups);
/* Frees it. */
void simulation_finish(struct simulation *simulation, struct estimate estimates[REGIONS][EVENTS],
                       double truth[REGIONS][EVENTS]);
void simulation_enter(struct simulation *simulation, size_t region);
void simulation_leave(struct simulation *simulation, size_t region);
void simulation_work(struct simulation *simulation, double ticks, double misses, double faults);
/* Uniform in [0, 1). */
double simulation_chance(struct simulation *simulation);

#endif
