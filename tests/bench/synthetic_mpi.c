/* The MPI calls of a made-up job. Every fifth site is an MPI_Allreduce, and the others exchange
 * halos. Rank 2 is late for a third of the collectives, and any rank for the rest. */
#include "tests/bench/synthetic_mpi.h"

#include "format/calls.h"

#include <math.h>
#include <stdio.h>

enum { ALLREDUCE, WAITALL, CALLS_PER_SITE = 2000, KEPT = 512, LATE_REGION = 2, HALO_BYTES = 8192 };
#define TRANSFER 20e-6
#define LATENESS 2e-3

static double collective, caused_by_2, exchange, sent, within_node;
static uint32_t sites, sizes, episodes, matches, approaches;

static double uniform(uint64_t first, uint64_t second)
{
    uint64_t bits = (first * 1000003 + second + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
    return (double)((bits ^ bits >> 29) >> 11) / 0x1p53;
}

/* To 13 bits, as a real rank's are. */
static double rounded(double value)
{
    const double unit = ldexp(1, ilogb(value) - 12);
    return rint(value / unit) * unit;
}

static double put_collective(struct journal_writer *writer, const struct synthetic_mpi *job,
                             int rank, uint32_t *keys)
{
    const int collective_sites = (job->sites + 4) / 5;
    const double chance = (double)KEPT / CALLS_PER_SITE / collective_sites;
    double time = 0;
    for (uint32_t call = keys[2] * CALLS_PER_SITE, end = call + CALLS_PER_SITE; call < end;
         call++) {
        const int late = call % 3 ? (int)(uniform(call, 1) * job->ranks) : 2;
        const double lateness = LATENESS * (0.5 + uniform(call, 2)),
                     wait = rank == late ? 0 : lateness;
        const double duration = wait + TRANSFER * (1 + 0.1 * uniform(call, 9 + rank));
        time += duration;
        collective += wait;
        caused_by_2 += late == 2 ? wait : 0;
        if (uniform(call, 3) >= chance)
            continue;
        keys[3] = (uint32_t)(uniform(call, 4) * UINT32_MAX);
        journal_put_values(writer, matches, &mpi_matches, keys,
                           (double[]){rounded(duration), NAN, chance, job->ranks});
        journal_put_values(
            writer, approaches, &mpi_approaches, (uint32_t[]){LATE_REGION, keys[3]},
            &(double){rounded(LATENESS * (1 + 0.05 * uniform(call, 9 + rank)) + lateness - wait)});
    }
    return time;
}

/* One episode in ten waits for nobody. */
static void put_episodes(struct journal_writer *writer, uint32_t *keys, double time,
                         double messages, double bytes)
{
    const double quick = CALLS_PER_SITE * TRANSFER / 10;
    keys[3] = size_class((uint64_t)bytes);
    journal_put_values(writer, episodes, &mpi_episodes, keys,
                       (double[]){time, messages > CALLS_PER_SITE ? time : 0, time, messages, quick,
                                  quick, messages / 10, messages * bytes / 10});
}

static void put_peers(struct journal_writer *writer, const struct synthetic_mpi *job, int rank)
{
    const uint32_t peers = journal_put_table(writer, &mpi_peers);
    for (int i = 0; i < job->neighbours; i++) {
        const int step = (1 + i / 2) * (1 + i / 2) % job->ranks,
                  peer = (rank + (i % 2 ? step : job->ranks - step)) % job->ranks;
        const double bytes = (double)CALLS_PER_SITE * (HALO_BYTES + rank % 64 + i);
        journal_put_values(writer, peers, &mpi_peers, &(uint32_t){peer},
                           (double[]){CALLS_PER_SITE, bytes, 0, 0});
        sent += bytes;
        within_node += peer / job->per_node == rank / job->per_node ? bytes : 0;
    }
}

double synthetic_mpi_put(struct journal_writer *writer, const struct synthetic_mpi *job, int rank)
{
    static const char *const names[] = {[ALLREDUCE] = "MPI_Allreduce", [WAITALL] = "MPI_Waitall"};
    struct row_record rows[2] = {{.region = job->first_path}, {.region = job->first_path + 1}};
    sites = journal_put_table(writer, &mpi_sites);
    sizes = journal_put_table(writer, &mpi_sizes);
    episodes = journal_put_table(writer, &mpi_episodes);
    matches = journal_put_table(writer, &mpi_matches);
    approaches = journal_put_table(writer, &mpi_approaches);
    put_peers(writer, job, rank);
    for (int site = 1; site <= job->sites; site++) {
        char name[64];
        const int call = site % 5 == 1 ? ALLREDUCE : WAITALL;
        uint32_t keys[4] = {0, rows[call].region, site};
        const double wait = call == WAITALL
                                ? CALLS_PER_SITE * LATENESS / 4 * (0.5 + uniform(site, rank))
                                : 0,
                     time = call == WAITALL ? wait + CALLS_PER_SITE * TRANSFER
                                            : put_collective(writer, job, rank, keys),
                     bytes = call == WAITALL ? HALO_BYTES : 8;
        exchange += wait;
        put_episodes(writer, keys, time,
                     CALLS_PER_SITE * (call == WAITALL ? 2 * job->neighbours : 1), bytes);
        snprintf(name, sizeof name, "step_%d@synthetic.c:%d", site, 10 * site);
        journal_put_label(writer, DIMENSION_SITE, site, name);
        journal_put_values(
            writer, sites, &mpi_sites, keys,
            (double[]){CALLS_PER_SITE, time, CALLS_PER_SITE, CALLS_PER_SITE * bytes, 0});
        keys[2] = keys[3];
        journal_put_values(writer, sizes, &mpi_sizes, keys,
                           (double[]){CALLS_PER_SITE, time, CALLS_PER_SITE * bytes});
        rows[call].calls += CALLS_PER_SITE;
        rows[call].time += time;
    }
    for (int call = ALLREDUCE; call <= WAITALL; call++) {
        journal_put(writer, ITEM_PATH, &(struct path_record){0, KIND_MPI, NO_MODULE, 0, 0},
                    sizeof(struct path_record), (const char *[]){names[call], NULL});
        journal_put(writer, ITEM_ROW, &rows[call], sizeof rows[call], NULL);
    }
    return rows[ALLREDUCE].time + rows[WAITALL].time;
}

void synthetic_mpi_print_truth(void)
{
    printf("collective %g\ncaused_by_2 %g\nexchange %g\nwithin_node %g\n", collective, caused_by_2,
           exchange, within_node / sent);
}
