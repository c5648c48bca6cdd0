#include "format/reader.h"
#include "format/writer.h"
#include "tests/unit/suites.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void write_snapshot(struct journal_writer *writer, size_t items)
{
    journal_begin(writer);
    for (size_t i = 0; i < items; i++)
        journal_put(writer, ITEM_NOTE, &writer->header.sequence, sizeof(uint64_t),
                    (const char *[]){"a note", NULL});
    CU_ASSERT(journal_commit(writer, BLOCK_RUNNING));
}

static void check_whole(const char *path, size_t processes, const struct journal_writer *writers)
{
    struct error error;
    struct journal *journal = journal_read(path, &error);
    CU_ASSERT(journal && journal->snapshot_count == processes);
    for (size_t i = 0; journal && i < journal->snapshot_count; i++) {
        const struct snapshot *snapshot = &journal->snapshots[i];
        CU_ASSERT(snapshot->header.sequence + 1 >=
                  writers[snapshot->header.process].header.sequence);
        struct item item;
        for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);)
            CU_ASSERT(memcmp(item.fixed, &snapshot->header.sequence, sizeof(uint64_t)) == 0);
    }
    journal_destroy(journal);
}

/* Whichever byte is spoilt, every process has a whole snapshot that is at most one behind. */
static void damage_costs_one_snapshot(void)
{
    static struct journal_writer writers[3];
    char path[] = "journal-XXXXXX";
    const int file = mkstemp(path);
    unsigned seed = 1;
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        journal_writer_init(&writers[i], path, NULL, i, (int32_t)i);
    for (size_t round = 0; round < 30; round++)
        write_snapshot(&writers[round % COUNT_OF(writers)],
                       1 + (size_t)rand_r(&seed) % (20 * round + 1));
    const off_t size = lseek(file, 0, SEEK_END);
    for (int trial = 0; trial < 200; trial++) {
        const off_t at = rand_r(&seed) % size;
        char byte = 0;
        CU_ASSERT(pread(file, &byte, 1, at) == 1 && pwrite(file, &(char){(char)~byte}, 1, at) == 1);
        check_whole(path, COUNT_OF(writers), writers);
        CU_ASSERT(pwrite(file, &byte, 1, at) == 1);
    }
    close(file);
    unlink(path);
}

void add_journal_tests(void)
{
    CU_add_test(CU_add_suite("journal", NULL, NULL), "damage costs one snapshot",
                damage_costs_one_snapshot);
}
