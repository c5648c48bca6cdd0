#include "core/rank.h"

#include "core/process.h"
#include "support/clock.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

static struct strings facts; /* keys and values in turn */
static const char *_Atomic known_hosts;
static double started, setup_time;
static _Atomic int32_t own_rank, job_size, largest_team = 1, node_cpus;
static atomic_bool mpi_started, mpi_finalized, mpi_missed;
static _Atomic uint64_t allowed_cpus[CPU_SETSIZE / 64];

void rank_start(void)
{
    started = clock_calendar();
    own_rank = process.launch.rank;
    job_size = process.launch.size;
    node_cpus = (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
}

void rank_add_fact(const char *key, const char *value)
{
    strings_add(&facts, key);
    strings_add(&facts, value);
}

void rank_set_setup_time(double seconds)
{
    setup_time = seconds;
}

void rank_note_cpus(void)
{
    cpu_set_t set;
    uint64_t words[COUNT_OF(allowed_cpus)];
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        return;
    memcpy(words, &set, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        allowed_cpus[i] |= words[i];
}

void rank_note_team(uint32_t size)
{
    if ((int32_t)size > largest_team)
        largest_team = (int32_t)size;
}

void rank_mpi_started(int32_t rank, int32_t size)
{
    if (size > 0) {
        own_rank = rank;
        job_size = size;
    }
    mpi_started = true;
    mpi_finalized = false;
}

void rank_mpi_finalized(void)
{
    mpi_finalized = true;
}

void rank_mpi_missed(void)
{
    mpi_missed = true;
}

bool rank_is_within_mpi(void)
{
    return mpi_started && !mpi_finalized;
}

int32_t rank_finalized_size(void)
{
    return mpi_finalized ? job_size : 0;
}

bool rank_wants_hosts(void)
{
    return process.state == PROCESS_ON && job_size > 1 && launch_leads_node(&process.launch) &&
           !known_hosts;
}

void rank_set_hosts(const char *hosts)
{
    known_hosts = hosts;
}

void rank_put(struct journal_writer *writer, enum ending ending, int32_t code)
{
    for (size_t i = 0; i + 1 < facts.count; i += 2)
        journal_put(writer, ITEM_FACT, NULL, 0,
                    (const char *[]){facts.items[i], facts.items[i + 1], NULL});
    journal_put(writer, ITEM_FACT, NULL, 0, (const char *[]){"hosts", known_hosts, NULL});
    struct rank_record record = {.process = writer->header.process,
                                 .sequence = writer->header.sequence,
                                 .rank = own_rank,
                                 .size = job_size,
                                 .pid = process.pid,
                                 .ending = (int32_t)ending,
                                 .code = code,
                                 .uses_mpi = !mpi_started ? MPI_USE_NONE
                                             : mpi_missed ? MPI_USE_SEEN_IN_PART
                                                          : MPI_USE_SEEN,
                                 .threads = largest_team,
                                 .node_cpus = node_cpus,
                                 .started = started,
                                 .updated = clock_calendar(),
                                 .setup_time = setup_time};
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(allowed_cpus); i++) {
        const uint64_t word = allowed_cpus[i];
        record.cpus += __builtin_popcountll(word);
        hash = hash_bytes(hash, &word, sizeof word);
    }
    record.cpu_set = (int32_t)(hash & INT32_MAX);
    journal_put(writer, ITEM_RANK, &record, sizeof record, NULL);
}
