#include "core/cost.h"

#include "support/clock.h"

#include <math.h>

enum { TRIES = 5, CLOCK_READINGS = 256, CYCLES = 8192, CYCLES_PER_TURN = 8 };

/* The cycles are those that `make bench` finds beyond the clock's. A member of a team also waits
 * while the others do their part. */
static const struct {
    double clock_readings, cycles;
} chores[CHORE_COUNT] = {
    [CHORE_CLOCK] = {1, 0},      [CHORE_ENTRY] = {2, 40},   [CHORE_TEAM_MEMBER] = {4, 900},
    [CHORE_MPI_CALL] = {2, 500}, [CHORE_WAIT] = {2, 100},   [CHORE_IO_CALL] = {2, 400},
    [CHORE_SHORTCUT] = {0, 80},  [CHORE_TIMING] = {2, 200}, [CHORE_COLD_RETURN] = {0, 140}};

double costs[CHORE_COUNT];
_Atomic double background_share;

/* Each addition waits for the last, so it takes one cycle however fast the loop can turn. */
static void spend_cycles(void)
{
    uint64_t sum = 1;
    for (int32_t turn = 0; turn < CYCLES / CYCLES_PER_TURN; turn++) {
#pragma GCC unroll 8
        for (int32_t i = 0; i < CYCLES_PER_TURN; i++) {
            __asm__ volatile("" : "+r"(sum));
            sum += sum;
        }
    }
}

void costs_calibrate(void)
{
    double reading = INFINITY, cycle = INFINITY;
    for (int32_t attempt = 0; attempt < TRIES; attempt++) {
        const int64_t start = clock_ticks();
        for (int32_t i = 1; i < CLOCK_READINGS; i++)
            clock_ticks();
        const int64_t middle = clock_ticks();
        spend_cycles();
        reading = fmin(reading, (double)(middle - start) / CLOCK_READINGS);
        cycle = fmin(cycle, (double)(clock_ticks() - middle) / CYCLES);
    }
    for (enum chore chore = 0; chore < CHORE_COUNT; chore++)
        costs[chore] = chores[chore].clock_readings * reading + chores[chore].cycles * cycle;
}
