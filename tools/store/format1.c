#include "tools/store/format1.h"

#include "format/writer.h"
#include "tools/store/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define USAGE(name, unit)                                                                          \
    {                                                                                              \
        name, unit, COMBINE_SUM, COLUMN_OF_PROCESS, false, false,                                  \
            "it is only known for a whole rank that ended in order", NULL                          \
    }
static const struct column usage_columns[USAGE_FIELDS] = {
    USAGE("cpu_time", "s"),       USAGE("system_time", "s"),      USAGE("queued_time", "s"),
    USAGE("unwatched_time", "s"), USAGE("page_faults", "events"), USAGE("migrations", "events")};
static const struct table usage = {"usage", 0, usage_columns, USAGE_FIELDS};

static const struct column bytes_column = {.name = "bytes",
                                           .unit = "bytes",
                                           .combine = COMBINE_SUM,
                                           .scope = COLUMN_OF_THREAD,
                                           .listed = true,
                                           .absence = "only MPI calls move bytes"};
static const struct table mpi = {"mpi", BY(THREAD) | BY(REGION), &bytes_column, 1};

/* The usage figures lay before the last field. */
static void upgrade_rank(struct journal_writer *writer, const struct item *item, uint32_t table)
{
    const size_t usage_at = offsetof(struct rank_record, setup_time);
    struct rank_record record;
    double values[USAGE_FIELDS];
    item_copy(item, 0, &record, usage_at);
    item_copy(item, usage_at, values, sizeof values);
    item_copy(item, usage_at + sizeof values, &record.setup_time, sizeof record.setup_time);
    journal_put(writer, ITEM_RANK, &record, sizeof record, NULL);
    journal_put_values(writer, table, &usage, NULL, values);
}

/* The record was followed by the bytes, and then the counts. */
static void upgrade_row(struct journal_writer *writer, const struct item *item, uint32_t table)
{
    struct row_record record;
    double bytes;
    item_copy(item, 0, &record, sizeof record);
    item_copy(item, sizeof record, &bytes, sizeof bytes);
    journal_put(writer, ITEM_ROW, &record, sizeof record, NULL);
    if (!isnan(bytes))
        journal_put_values(writer, table, &mpi, (uint32_t[]){record.thread, record.region}, &bytes);
    const size_t counts_at = sizeof record + sizeof bytes;
    if (item->fixed_size <= counts_at)
        return;
    const struct counts_record head = {.thread = record.thread, .region = record.region};
    struct text counts = {0};
    text_add_bytes(&counts, (const char *)&head, sizeof head);
    text_add_bytes(&counts, item->fixed + counts_at, item->fixed_size - counts_at);
    journal_put(writer, ITEM_COUNTS, counts.data, counts.length, NULL);
    free(counts.data);
}

char *format1_upgrade_snapshot(struct snapshot *snapshot)
{
    if (snapshot->header.version != 1)
        return NULL;
    struct journal_writer writer;
    journal_writer_init(&writer, NULL, NULL, snapshot->header.process, snapshot->header.rank);
    journal_begin(&writer);
    const size_t start = writer.length;
    const uint32_t mpi_number = journal_put_table(&writer, &mpi);
    const uint32_t usage_number = journal_put_table(&writer, &usage);
    struct item item;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);) {
        if (item.tag == ITEM_RANK)
            upgrade_rank(&writer, &item, usage_number);
        else if (item.tag == ITEM_ROW)
            upgrade_row(&writer, &item, mpi_number);
        else
            journal_put(&writer, item.tag, item.fixed, item.fixed_size,
                        (const char *[]){item.strings[0], item.strings[1], item.strings[2], NULL});
    }
    /* Out of memory, the snapshot is left empty, which makes the journal count as damaged. */
    snapshot->header.size = writer.overflowed ? 0 : writer.length - start;
    char *items = must_alloc(snapshot->header.size, 1);
    if (!writer.overflowed)
        memcpy(items, writer.buffer + start, snapshot->header.size);
    journal_writer_clear(&writer);
    snapshot->header.version = JOURNAL_VERSION;
    snapshot->items = items;
    return items;
}

/* Where a table of these dimensions has the column, or NO_INDEX. */
static size_t old_column(const struct part_table *table, const struct table *old, size_t column)
{
    return table->dimensions == old->dimensions
               ? part_table_column(table, old->columns[column].name)
               : NO_INDEX;
}

bool format1_write_processes(hid_t group, const struct part *part)
{
    struct stored_process *stored = must_alloc(part->process_count, sizeof *stored);
    for (size_t i = 0; i < part->process_count; i++) {
        stored[i].process = part->processes[i];
        for (size_t field = 0; field < USAGE_FIELDS; field++)
            stored[i].usage[field] = NAN;
    }
    for (size_t i = 0; i < part->table_count; i++) {
        const struct part_table *table = &part->tables[i];
        for (size_t field = 0; field < USAGE_FIELDS; field++) {
            const size_t column = old_column(table, &usage, field);
            for (size_t row = 0; column != NO_INDEX && row < table->row_count; row++)
                stored[part_table_keys(table, row)[0]].usage[field] =
                    part_table_values(table, row)[column];
        }
    }
    const bool ok = dataset_write(group, &process_dataset, stored, part->process_count);
    free(stored);
    return ok;
}

bool format1_write_rows(hid_t group, const struct part *part)
{
    struct stored_row *stored = must_alloc(part->row_count, sizeof *stored);
    for (size_t i = 0; i < part->row_count; i++)
        stored[i] = (struct stored_row){part->rows[i], NAN};
    for (size_t i = 0; i < part->table_count; i++) {
        const struct part_table *table = &part->tables[i];
        const size_t column = old_column(table, &mpi, 0);
        for (size_t row = 0; column != NO_INDEX && row < table->row_count; row++) {
            const uint32_t *keys = part_table_keys(table, row);
            const size_t at = part_find_row(part, &part->processes[keys[0]], keys[1], keys[2]);
            if (at != NO_INDEX)
                stored[at].bytes = part_table_values(table, row)[column];
        }
    }
    const bool ok = dataset_write(group, &row_dataset, stored, part->row_count);
    free(stored);
    return ok;
}

bool format1_read_processes(hid_t group, struct part *part, bool makes_table)
{
    struct stored_process *stored = dataset_read(group, &process_dataset, &part->process_count);
    if (!stored)
        return false;
    part->processes = must_alloc(part->process_count, sizeof *part->processes);
    for (size_t i = 0; i < part->process_count; i++)
        part->processes[i] = stored[i].process;
    if (makes_table) {
        struct part_table *table = APPEND(part->tables, part->table_count);
        part_table_declare(table, &usage);
        for (uint32_t i = 0; i < part->process_count; i++)
            part_table_add_row(table, &i, stored[i].usage);
    }
    free(stored);
    return true;
}

static void add_bytes_table(struct part *part, const struct stored_row *stored)
{
    struct part_table *table = APPEND(part->tables, part->table_count);
    part_table_declare(table, &mpi);
    for (uint32_t i = 0; i < part->process_count; i++) {
        const struct process *process = &part->processes[i];
        /* The part has not been checked yet. */
        for (uint64_t at = process->first_row;
             at < part->row_count && at - process->first_row < process->row_count; at++)
            if (!isnan(stored[at].bytes))
                part_table_add_row(table,
                                   (uint32_t[]){i, stored[at].row.thread, stored[at].row.region},
                                   &stored[at].bytes);
    }
}

bool format1_read_rows(hid_t group, struct part *part, bool makes_table)
{
    struct stored_row *stored = dataset_read(group, &row_dataset, &part->row_count);
    if (!stored)
        return false;
    if (makes_table)
        add_bytes_table(part, stored);
    /* In place, since the rows are much of what a merge reads. */
    part->rows = &stored->row;
    for (size_t i = 1; i < part->row_count; i++)
        memmove(&part->rows[i], &stored[i].row, sizeof *part->rows);
    return true;
}
