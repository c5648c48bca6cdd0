/* Adds one rank to a journal, with tables that no part of inst knows. Its two threads are in
 * `outer` and in `inner` within that, which two paths lead to. Values grow with the rank.
 *
 * Usage: unknown_tables JOURNAL LAUNCH NODE PROGRAM RANK SIZE all|none|holes|clashing|unsound */
#include "format/writer.h"
#include "support/launch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 2, PROGRAM = 0, OUTER, INNER, INNER_AGAIN, PATHS };
enum { LATER_DIMENSION = 20 };

static const struct column orchard_columns[] = {
    {"apples", "kg", COMBINE_SUM, COLUMN_OF_THREAD, true, true, "nothing grows here", NULL},
    {"tallest", "m", COMBINE_MAX, COLUMN_OF_THREAD, false, true, "no trees here", NULL}};
static const struct column barn_columns[] = {
    {"hay", "kg", COMBINE_MAX, COLUMN_OF_PROCESS, false, true, "only ranks have barns", NULL},
    {"coldest", "K", COMBINE_MIN, COLUMN_OF_PROCESS, false, true, NULL, NULL},
    {"rain", "mm", COMBINE_SUM, COLUMN_OF_NODE, false, true, NULL, NULL},
    {"mice", "", COMBINE_SUM, COLUMN_OF_PROCESS, false, false, NULL, NULL}};
static const struct column steps = {.name = "steps", .listed = true};
static const struct column seeds = {.name = "seeds", .inclusive = true, .listed = true};
static const struct column crates = {.name = "crates", .listed = true};
static const struct column hay_in_tons = {.name = "hay", .unit = "t", .combine = COMBINE_MAX};

static const struct table orchard = {"orchard", BY(THREAD) | BY(REGION), orchard_columns, 2};
static const struct table barn = {"barn", 0, barn_columns, 4};
static const struct table other_barn = {"barn", 0, &hay_in_tons, 1};
static const struct table walks = {"walks", BY(THREAD), &steps, 1};
static const struct table fields = {"fields", BY(REGION), &seeds, 1};
static const struct table harvests = {
    "harvests", BY(REGION) | BY(INTERVAL) | BY(FILE) | 1U << LATER_DIMENSION, &crates, 1};
static const struct table misnamed = {"a/b", 0, &crates, 1};

static void put_tables(struct journal_writer *writer, double scale, bool has_holes)
{
    const uint32_t in_orchard = journal_put_table(writer, &orchard);
    const uint32_t in_walks = journal_put_table(writer, &walks);
    for (uint32_t thread = THREADS; thread-- > 0;) {
        for (uint32_t path = OUTER; path < PATHS; path++)
            journal_put_values(writer, in_orchard, &orchard, (uint32_t[]){thread, path},
                               (double[]){has_holes && thread && path == INNER ? NAN : scale * path,
                                          scale * (10 * path + thread)});
        if (!has_holes || !thread)
            journal_put_values(writer, in_walks, &walks, &thread, &(double){scale * (1 + thread)});
    }
    journal_put_values(
        writer, journal_put_table(writer, &barn), &barn, NULL,
        (double[]){has_holes ? NAN : 100 * scale, 270 + scale, has_holes ? NAN : 5, 3});
    journal_put_values(writer, journal_put_table(writer, &fields), &fields, &(uint32_t){INNER},
                       &scale);
    journal_put_values(writer, journal_put_table(writer, &harvests), &harvests,
                       (uint32_t[]){INNER_AGAIN, 7, 8, 9}, &scale);
}

static void put_regions(struct journal_writer *writer, const char *program)
{
    const char *const names[PATHS] = {program, "outer", "inner", "inner"};
    const double times[PATHS] = {4, 3, 1, 1};
    for (uint32_t path = 0; path < PATHS; path++) {
        const struct path_record record = {.parent = path > OUTER ? OUTER : PROGRAM,
                                           .kind = path ? KIND_USER : KIND_PROGRAM,
                                           .module = NO_MODULE};
        journal_put(writer, ITEM_PATH, &record, sizeof record, (const char *[]){names[path], NULL});
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            const struct row_record row = {
                .thread = thread, .region = path, .calls = 1, .time = times[path]};
            journal_put(writer, ITEM_ROW, &row, sizeof row, NULL);
        }
    }
}

/* Only `outer` has counts, and they come before its rows. */
static void put_counts(struct journal_writer *writer)
{
    for (uint32_t thread = 0; thread < THREADS; thread++) {
        const struct {
            struct counts_record head;
            struct count_record count;
        } counts = {{.thread = thread, .region = OUTER}, {.count = 11, .coverage = 1}};
        journal_put(writer, ITEM_COUNTS, &counts, sizeof counts, NULL);
    }
    journal_put(writer, ITEM_EVENT, &(struct event_record){0}, sizeof(struct event_record),
                (const char *[]){"wasps", "events", NULL});
}

int main(int count, char **words)
{
    if (count != 8)
        return 2;
    const int32_t rank = (int32_t)strtol(words[5], NULL, 10);
    const char *tables = words[7];
    const uint64_t process = random_id();
    const struct rank_record record = {.process = process,
                                       .rank = rank,
                                       .size = (int32_t)strtol(words[6], NULL, 10),
                                       .ending = ENDING_EXIT,
                                       .uses_mpi = 1,
                                       .threads = THREADS};
    const char *const facts[][3] = {
        {"launch", words[2]}, {"node", words[3]}, {"program", words[4]}, {"origin", "synthetic"}};
    struct journal_writer writer;
    journal_writer_init(&writer, words[1], NULL, process, rank);
    journal_begin(&writer);
    if (strcmp(tables, "clashing") == 0)
        journal_put_values(&writer, journal_put_table(&writer, &other_barn), &other_barn, NULL,
                           &(double){1e6});
    else if (strcmp(tables, "none") != 0)
        put_tables(&writer, 1 + rank, strcmp(tables, "holes") == 0);
    if (strcmp(tables, "unsound") == 0)
        journal_put_values(&writer, journal_put_table(&writer, &misnamed), &misnamed, NULL,
                           &(double){1});
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        journal_put(&writer, ITEM_FACT, NULL, 0, facts[i]);
    journal_put(&writer, ITEM_RANK, &record, sizeof record, NULL);
    put_counts(&writer);
    put_regions(&writer, words[4]);
    const bool ok = journal_commit(&writer, BLOCK_ENDED);
    journal_writer_clear(&writer);
    return !ok;
}
