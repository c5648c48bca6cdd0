#include "tests/unit/simulation.h"

#include "estimator/schedule.h"
#include "estimator/totals.h"

#include <stdlib.h>
#include <string.h>

enum { READ_TICKS = 400, SWITCH_TICKS = 4000, MOST_GROUPS = 6 };

static void *blocks[4 * REGIONS];
static size_t block_count;

static void *allocate(size_t size)
{
    return blocks[block_count++] = calloc(1, size);
}

static int64_t now(void *context)
{
    return ((const struct simulation *)context)->now;
}

static bool read_counters(void *context, uint64_t *totals, int64_t ticks)
{
    struct simulation *simulation = context;
    (void)ticks;
    for (size_t e = 0; totals && e < EVENTS; e++)
        totals[e] +=
            scheme_counts(&simulation->scheme, simulation->group, e) ? simulation->unread[e] : 0;
    if (totals && simulation->scheme.group_count > 1)
        totals[EVENTS] += simulation->unread[CYCLES];
    memset(simulation->unread, 0, sizeof simulation->unread);
    simulation->now += READ_TICKS;
    return true;
}

static void use_group(void *context, size_t group)
{
    struct simulation *simulation = context;
    simulation->group = group;
    simulation->now += SWITCH_TICKS;
}

struct simulation *simulation_start(uint64_t seed, size_t groups)
{
    static const uint64_t footprint[EVENTS + 1];
    static const double top_rate[EVENTS + 1] = {100, 100, 0.01, 100, 100};
    static bool is_in_group[MOST_GROUPS][EVENTS];
    for (size_t group = 0; group < groups; group++)
        for (size_t e = 0; e < EVENTS; e++)
            is_in_group[group][e] = e == CYCLES || (e - 1) % groups == group;
    struct simulation *simulation = allocate(sizeof *simulation);
    simulation->scheme = (struct scheme){.event_count = EVENTS,
                                         .width = EVENTS + (groups > 1),
                                         .group_count = groups,
                                         .is_in_group = is_in_group[0],
                                         .footprint = footprint,
                                         .top_rate = top_rate,
                                         .budget = 0.01,
                                         .read_cost = READ_TICKS,
                                         .affordable = 2 * READ_TICKS * 100,
                                         .now = now,
                                         .read = read_counters,
                                         .use_group = use_group,
                                         .allocate = allocate};
    simulation->random = hash_bytes(HASH_START, &seed, sizeof seed);
    simulation->now = simulation->scheme.started_at =
        (int64_t)(1e9 * simulation_chance(simulation));
    simulation->group = groups > 1 ? seed % groups : 0;
    simulation->reader = allocate(reader_size(&simulation->scheme));
    reader_start(simulation->reader, &simulation->scheme, simulation, simulation->group,
                 ~simulation->random);
    simulation->reader->account = allocate(account_size(&simulation->scheme));
    for (size_t region = 0; region < REGIONS; region++)
        simulation->ledgers[region] = allocate(ledger_size(&simulation->scheme));
    simulation_enter(simulation, PROGRAM);
    return simulation;
}

void simulation_finish(struct simulation *simulation, struct estimate estimates[REGIONS][EVENTS],
                       double truth[REGIONS][EVENTS])
{
    simulation_leave(simulation, PROGRAM);
    for (size_t region = 0; region < REGIONS; region++)
        ledger_totals(&simulation->scheme, simulation->ledgers[region], 0,
                      simulation->reader->account, NULL, simulation->now, estimates[region]);
    memcpy(truth, simulation->truth, sizeof simulation->truth);
    while (block_count)
        free(blocks[--block_count]);
}

void simulation_enter(struct simulation *simulation, size_t region)
{
    struct ledger *ledger = simulation->ledgers[region];
    if (simulation->scheme.group_count > 1)
        schedule_entry(simulation->reader, ledger, simulation->now);
    const uint32_t weight = ledger_draw(simulation->reader, ledger);
    if (!ledger_try_entering_unread(simulation->reader, ledger, weight, simulation->now))
        ledger_enter_with_read(simulation->reader, ledger, weight, simulation->now);
    memcpy(simulation->at_entry[region], simulation->counted, sizeof simulation->counted);
}

void simulation_leave(struct simulation *simulation, size_t region)
{
    for (size_t e = 0; e < EVENTS; e++)
        simulation->truth[region][e] +=
            (double)(simulation->counted[e] - simulation->at_entry[region][e]);
    if (!ledger_try_leaving_unread(simulation->reader, simulation->ledgers[region],
                                   simulation->now))
        ledger_leave_with_read(simulation->reader, simulation->ledgers[region], simulation->now);
}

void simulation_work(struct simulation *simulation, double ticks, double misses, double faults)
{
    const double counts[EVENTS] = {3 * ticks, misses, faults, ticks};
    for (size_t e = 0; e < EVENTS; e++) {
        simulation->counted[e] += (uint64_t)counts[e];
        simulation->unread[e] += (uint64_t)counts[e];
    }
    simulation->now += (int64_t)ticks;
}

/* xorshift64*, which has nothing in common with the estimator's own generator. */
double simulation_chance(struct simulation *simulation)
{
    simulation->random ^= simulation->random >> 12;
    simulation->random ^= simulation->random << 25;
    simulation->random ^= simulation->random >> 27;
    return (double)(simulation->random * UINT64_C(0x2545f4914f6cdd1d) >> 11) / 0x1p53;
}
