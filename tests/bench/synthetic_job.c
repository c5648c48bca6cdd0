/* Writes a made-up job, labelled synthetic, through the real journal writer and sealer. Its fourth
 * node is slow.
 *
 * Usage: synthetic_job FOLDER NODES RANKS-PER-NODE THREADS REGIONS [NEIGHBOURS SITES] */
#include "format/writer.h"
#include "support/launch.h"
#include "tests/bench/synthetic_mpi.h"
#include "tools/store/recover.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EVENTS = 8, SLOW_NODE = 3, PER_PHASE = 10 };
static const char *const events[EVENTS] = {"cycles",
                                           "instructions",
                                           "MEM_LOAD_RETIRED.L2_MISS",
                                           "BR_MISP_RETIRED.ALL_BRANCHES",
                                           "LONGEST_LAT_CACHE.MISS",
                                           "FP_ARITH_INST_RETIRED.SCALAR_DOUBLE",
                                           "FP_ARITH_INST_RETIRED.256B_PACKED_DOUBLE",
                                           "L1D.REPLACEMENT"};
static const double per_second[EVENTS] = {2.5e9, 4e9, 1e7, 2e6, 5e6, 4e8, 3e8, 9e7};
/* A real job has these, so merging has to read them. */
static const struct column bytes = {.name = "bytes", .unit = "bytes", .listed = true};
static const struct column cpu_time = {.name = "cpu_time", .unit = "s", .scope = COLUMN_OF_PROCESS};
static const struct table mpi = {"mpi", BY(THREAD) | BY(REGION), &bytes, 1};
static const struct table usage = {"usage", 0, &cpu_time, 1};
static int nodes, per_node, threads, regions, neighbours, sites;
static unsigned seed = 1;

struct record {
    struct row_record head;
    struct {
        struct counts_record head;
        struct count_record events[EVENTS];
    } counts;
};

static double noise(void)
{
    return 1 + 0.04 * rand_r(&seed) / RAND_MAX;
}

static int parent_of(int region)
{
    return region % PER_PHASE == 1 ? 0 : (region - 1) / PER_PHASE * PER_PHASE + 1;
}

static void put_thread(struct journal_writer *writer, int node, int thread, double in_mpi)
{
    struct record *rows = must_alloc(regions, sizeof *rows);
    rows[0].head.time = thread ? 0 : in_mpi;
    for (int region = regions - 1; region >= 0; region--) {
        struct record *row = &rows[region], *parent = &rows[region ? parent_of(region) : 0];
        const double own = (node == SLOW_NODE ? 1.4 : 1) * noise() *
                           (region && parent_of(region) ? 30.0 / (1 + region * 7 % 23) : 0.01);
        row->head = (struct row_record){thread,
                                        region,
                                        thread && !region ? ROW_PLAIN_THREAD : 0,
                                        0,
                                        region ? 1000 : thread == 0,
                                        row->head.time + own,
                                        0,
                                        1e-3};
        row->counts.head = (struct counts_record){thread, region, 0, 0};
        for (int e = 0; e < EVENTS; e++)
            row->counts.events[e] = (struct count_record){
                row->counts.events[e].count +
                    rint(own * per_second[e] * noise() * (e ? 0.6 + 0.2 * (region * e % 7) : 1)),
                1, 0};
        journal_put(writer, ITEM_ROW, &row->head, sizeof row->head, NULL);
        journal_put(writer, ITEM_COUNTS, &row->counts, sizeof row->counts, NULL);
        parent->head.time += row->head.time;
        for (int e = 0; e < EVENTS; e++)
            parent->counts.events[e].count += row->counts.events[e].count;
    }
    free(rows);
}

static bool write_rank(const char *path, int node, int rank)
{
    char name[64], hosts[64];
    snprintf(name, sizeof name, "node%d", node);
    snprintf(hosts, sizeof hosts, "node[0-%d]", nodes - 1);
    const char *const facts[][3] = {{"launch", "synthetic"},
                                    {"node", name},
                                    {"program", "synthetic"},
                                    {"origin", "synthetic"},
                                    {"arch", "skx"},
                                    {"processor", "made-up processor"},
                                    {"method", "made up by a generator"},
                                    {"hosts", hosts}};
    struct journal_writer writer;
    journal_writer_init(&writer, path, NULL, 1 + rank, rank);
    journal_begin(&writer);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        journal_put(&writer, ITEM_FACT, NULL, 0, facts[i]);
    const struct rank_record record = {.process = 1 + rank,
                                       .rank = rank,
                                       .size = nodes * per_node,
                                       .pid = 1 + rank,
                                       .ending = ENDING_EXIT,
                                       .uses_mpi = 1,
                                       .threads = threads};
    journal_put(&writer, ITEM_RANK, &record, sizeof record, NULL);
    journal_put_table(&writer, &mpi);
    journal_put_values(&writer, journal_put_table(&writer, &usage), &usage, NULL, &(double){NAN});
    for (int e = 0; e < EVENTS; e++)
        journal_put(&writer, ITEM_EVENT, &(struct event_record){0}, sizeof(struct event_record),
                    (const char *[]){events[e], "events", NULL});
    for (int region = 0; region < regions; region++) {
        snprintf(name, sizeof name,
                 !region             ? "synthetic"
                 : parent_of(region) ? "kernel %d"
                                     : "phase %d",
                 region);
        const struct path_record path_record = {region ? parent_of(region) : 0,
                                                region ? KIND_USER : KIND_PROGRAM, NO_MODULE, 0, 0};
        journal_put(&writer, ITEM_PATH, &path_record, sizeof path_record,
                    (const char *[]){name, NULL});
    }
    const struct synthetic_mpi job = {nodes * per_node, per_node, neighbours, sites, regions};
    const double in_mpi = sites ? synthetic_mpi_put(&writer, &job, rank) : 0;
    for (int thread = 0; thread < threads; thread++)
        put_thread(&writer, node, thread, in_mpi);
    const bool ok = journal_commit(&writer, BLOCK_ENDED);
    journal_writer_clear(&writer);
    return ok;
}

int main(int count, char **words)
{
    int *const sizes[] = {&nodes, &per_node, &threads, &regions, &neighbours, &sites};
    if (count != 6 && count != 8)
        return 2;
    for (int i = 0; i < count - 2; i++)
        *sizes[i] = (int)strtol(words[2 + i], NULL, 10);
    make_folders(words[1]);
    struct error error = {"cannot write the journal"};
    bool ok = true;
    for (int node = 0; ok && node < nodes; node++) {
        char *path = must_format("%s/node%d" JOURNAL_SUFFIX, words[1], node);
        for (int local = 0; ok && local < per_node; local++)
            ok = write_rank(path, node, node * per_node + local);
        ok = ok && journal_seal(path, NULL, &error);
        free(path);
    }
    if (sites)
        synthetic_mpi_print_truth();
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return !ok;
}
