#include "tools/store/net_times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIME_SLICE 5e-3
#define LEAST_PEER_SHARE 0.07
#define FILLED_SHARE 0.9

enum given { CPU, QUEUED, COMPUTING, KERNEL, IN_MPI, IN_IO, ASLEEP, IO, BYTES, GIVEN_COUNT };
static const char *const given_names[GIVEN_COUNT] = {
    "cpu_time", "queued_time",  "split_computing", "split_kernel", "split_mpi",
    "split_io", "split_asleep", "io_time",         "bytes"};

/* A region over the rank's working threads. */
struct net_region {
    double threads, work, most_work, outside_mpi, own_io;
};

struct deriver {
    const struct rank_causes *causes;
    const struct tally_targets *rank;
    size_t given[GIVEN_COUNT];
    struct net_region *regions;
    bool has_plain_threads;
};

/* 0 where it is unknown. */
static double given(const struct deriver *deriver, const struct tally *tally, enum given which)
{
    return fmax(0, tally_declared(tally, deriver->given[which]));
}

static bool is_working_plain(const struct thread_tally *thread)
{
    return (thread->tally.marks.flags & (ROW_PLAIN_THREAD | ROW_IDLE_THREAD)) == ROW_PLAIN_THREAD;
}

struct queueing {
    double at_work, delay;
};

/* `rows` are one thread's, the first of which is for the whole program. Format 1 has only the
 * rank's sum. */
static struct queueing queueing_of(const struct deriver *deriver, const struct thread_tally *rows,
                                   size_t count)
{
    const struct tally *whole = &rows->tally, *rank = deriver->rank->regions;
    const double *measured = whole->measures, cpu = given(deriver, whole, CPU),
                 queued = given(deriver, whole, QUEUED);
    if (!(cpu > 0)) {
        const double share = given(deriver, rank, QUEUED) / rank->measures[MEASURE_THREAD_TIME];
        return (struct queueing){share * measured[MEASURE_WORK_TIME],
                                 share * measured[MEASURE_ACTIVE_TIME]};
    }
    const double at_work = fmin(
                     1, (given(deriver, whole, COMPUTING) + given(deriver, whole, KERNEL)) / cpu),
                 in_mpi = queued * fmin(1 - at_work, given(deriver, whole, IN_MPI) / cpu),
                 mpi_time = measured[MEASURE_MPI_TIME] + measured[MEASURE_TIME] -
                            measured[MEASURE_ACTIVE_TIME];
    const double off_cpu_at_work =
        measured[MEASURE_WORK_TIME] - given(deriver, whole, IO) - at_work * cpu;
    struct queueing queueing = {fmin(queued * at_work, fmax(0, off_cpu_at_work)), queued - in_mpi};
    for (const struct thread_tally *row = rows; in_mpi > 0 && row < rows + count; row++)
        if (region_communicates(&deriver->causes->summary->regions.items[row->region]))
            queueing.delay += fmin(in_mpi * row->tally.measures[MEASURE_TIME] / mpi_time,
                                   TIME_SLICE * row->tally.measures[MEASURE_CALLS]);
    return queueing;
}

static void add_serial_time(const struct deriver *deriver, const struct thread_tally *rows,
                            size_t count, double kept)
{
    for (const struct thread_tally *row = rows + count; row-- > rows;) {
        const double io = given(deriver, &row->tally, IO);
        const int32_t parent = deriver->causes->summary->regions.items[row->region].parent;
        if (parent >= 0)
            deriver->regions[parent].own_io -= io;
        cause_add(deriver->causes, row->region, CAUSE_NET_SERIAL,
                  kept * fmax(0, deriver->rank->regions[row->region].measures[MEASURE_SERIAL_TIME] -
                                     (deriver->regions[row->region].own_io + io)));
    }
}

static void add_thread(const struct deriver *deriver, const struct thread_tally *rows, size_t count)
{
    const struct rank_causes *causes = deriver->causes;
    const struct tally *whole = &rows->tally;
    const struct queueing queueing = queueing_of(deriver, rows, count);
    const double all_io = given(deriver, whole, IO),
                 kept = fmax(0, 1 - fmax(0, queueing.at_work /
                                                (whole->measures[MEASURE_WORK_TIME] - all_io))),
                 io_kept = all_io > 0 ? fmin(1, given(deriver, whole, IN_IO) / all_io) : 1;
    cause_add(causes, 0, CAUSE_DELAY, queueing.delay);
    cause_add(causes, 0, CAUSE_MAX_DELAY, queueing.delay);
    for (const struct thread_tally *row = rows; row < rows + count; row++) {
        const double *measured = row->tally.measures, io = given(deriver, &row->tally, IO),
                     work = kept * fmax(0, measured[MEASURE_WORK_TIME] - io);
        struct net_region *region = &deriver->regions[row->region];
        if (region->threads++ == 0)
            region->outside_mpi = kept * fmax(0, measured[MEASURE_OUTSIDE_MPI_TIME] - io);
        region->work += work;
        region->most_work = fmax(region->most_work, work);
        cause_add(causes, row->region, CAUSE_MAX_IO, io_kept * io);
        /* Beside plain threads, sleep is as a rule waiting for them. */
        if (row == rows)
            cause_add(
                causes, 0, CAUSE_MAX_NET_WORK,
                fmax(0, work - (deriver->has_plain_threads ? kept * given(deriver, whole, ASLEEP)
                                                           : 0)));
    }
    if (rows->thread == 0)
        add_serial_time(deriver, rows, count, kept);
}

static void add_regions(const struct deriver *deriver)
{
    const struct rank_causes *causes = deriver->causes;
    const struct region *regions = causes->summary->regions.items;
    for (size_t i = 0; i < deriver->rank->region_count; i++) {
        const struct net_region *net = &deriver->regions[i];
        const struct tally *tally = &deriver->rank->regions[i];
        if (net->threads == 0)
            continue;
        cause_add(causes, i, CAUSE_NET_OUTSIDE_MPI, net->outside_mpi);
        cause_add(causes, i, CAUSE_MAX_NET_OUTSIDE_MPI, net->outside_mpi);
        cause_add(causes, i, CAUSE_NET_THREAD_IMBALANCE, net->most_work - net->work / net->threads);
        const double bytes = region_communicates(&regions[i]) ? given(deriver, tally, BYTES) : 0;
        for (int32_t above = (int32_t)i; bytes > 0 && above >= 0; above = regions[above].parent) {
            cause_add(causes, (size_t)above, CAUSE_MESSAGE_CALLS, tally->measures[MEASURE_CALLS]);
            cause_add(causes, (size_t)above, CAUSE_MESSAGE_BYTES, bytes);
        }
    }
}

static const char *start_function(const struct deriver *deriver, const struct thread_tally *thread)
{
    const char *name =
        part_label(deriver->rank->part, deriver->rank->process, DIMENSION_THREAD, thread->thread);
    return name && is_working_plain(thread) ? name : "";
}

/* Threads of the busiest one's start function are its peers, unless they do next to nothing. So is
 * a main thread that works beside it. */
static bool is_peer(const struct deriver *deriver, const struct thread_tally *thread,
                    const struct thread_tally *busiest)
{
    const double share = given(deriver, &thread->tally, CPU) / given(deriver, &busiest->tally, CPU);
    if (thread->thread)
        return share > LEAST_PEER_SHARE &&
               strcmp(start_function(deriver, thread), start_function(deriver, busiest)) == 0;
    const double alone =
        thread->tally.measures[MEASURE_TIME] - busiest->tally.measures[MEASURE_TIME];
    return (given(deriver, &thread->tally, CPU) - alone) / given(deriver, &busiest->tally, CPU) >
           2 * LEAST_PEER_SHARE;
}

/* Sharing the peers' work evenly gains nothing past the busiest other thread, or past what the CPUs
 * can do. If they have work enough to fill the busiest one's life, it sleeps for their sake. */
static double plain_imbalance(const struct deriver *deriver,
                              const struct thread_tally *const *threads, size_t count, int32_t cpus)
{
    const struct thread_tally *busiest = threads[0];
    for (size_t i = 1; i < count; i++)
        if (given(deriver, &threads[i]->tally, CPU) > given(deriver, &busiest->tally, CPU))
            busiest = threads[i];
    double sum = 0, peers = 0, other = 0, all = 0;
    for (size_t i = 0; i < count; i++) {
        const double cpu = given(deriver, &threads[i]->tally, CPU);
        const bool shares_work = is_peer(deriver, threads[i], busiest);
        sum += shares_work ? cpu : 0;
        peers += shares_work;
        other = fmax(other, shares_work ? 0 : cpu);
        all += cpu;
    }
    const double asleep = given(deriver, &busiest->tally, ASLEEP),
                 cpu = given(deriver, &busiest->tally, CPU),
                 most = cpu + (peers > 1 && sum > FILLED_SHARE * (cpu + asleep) ? asleep : 0);
    return is_working_plain(busiest) && cpus > 0 && peers > 1
               ? fmax(0, fmin(most - fmax(sum / peers, other),
                              most + given(deriver, &busiest->tally, QUEUED) - all / cpus))
               : 0;
}

static void add_plain_threads(const struct deriver *deriver,
                              const struct thread_tally *const *threads, size_t count)
{
    const struct tally_targets *rank = deriver->rank;
    const int32_t cpus = rank->part->processes[rank->process].record.cpus;
    double awake = 0;
    for (size_t i = 0; i < count; i++)
        awake +=
            given(deriver, &threads[i]->tally, CPU) + given(deriver, &threads[i]->tally, QUEUED) >
            threads[i]->tally.measures[MEASURE_TIME] / 2;
    double *per_cpu = &rank->regions[rank->positions[0]].measures[MEASURE_THREADS_PER_CPU];
    if (cpus > 0)
        rank->regions->measures[MEASURE_THREADS_PER_CPU] = *per_cpu = fmax(*per_cpu, awake / cpus);
    cause_add(deriver->causes, 0, CAUSE_PLAIN_IMBALANCE,
              plain_imbalance(deriver, threads, count, cpus));
}

void net_times_derive(const struct rank_causes *causes)
{
    const struct tally_targets *rank = causes->rank;
    if (isnan(rank->regions->measures[MEASURE_TIME]))
        return;
    struct deriver deriver = {
        causes, rank, {0}, must_alloc(rank->region_count, sizeof *deriver.regions), false};
    const struct thread_tally **working = NULL, *const end = rank->threads + rank->thread_count;
    size_t working_count = 0;
    for (enum given which = 0; which < GIVEN_COUNT; which++)
        deriver.given[which] = summary_exact_measure(causes->summary, given_names[which]);
    for (const struct thread_tally *row = rank->threads; row < end; row++)
        deriver.has_plain_threads |= is_working_plain(row);
    for (const struct thread_tally *first = rank->threads, *next = first; first < end;
         first = next) {
        while (next < end && next->thread == first->thread)
            next++;
        if (first->region != 0 || (first->tally.marks.flags & ROW_IDLE_THREAD))
            continue;
        add_thread(&deriver, first, (size_t)(next - first));
        working = array_grow(working, working_count, sizeof(struct thread_tally *));
        working[working_count++] = first;
    }
    add_regions(&deriver);
    if (deriver.has_plain_threads && working_count)
        add_plain_threads(&deriver, working, working_count);
    free(working);
    free(deriver.regions);
}
