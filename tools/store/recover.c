#include "tools/store/recover.h"

#include "format/reader.h"
#include "tools/store/naming.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pending_row {
    struct row_record record; /* with the part's region */
    struct item item;
    bool is_left_out; /* its function was filtered, and `region` is the parent's */
};

/* One snapshot on its way into a part. */
struct recovery {
    struct part *part;
    struct naming naming;
    struct pending_row *rows;
    size_t row_count;
};

static void read_description(const struct snapshot *snapshot, struct part *part)
{
    struct item item;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);) {
        for (enum fact fact = 0; item.tag == ITEM_FACT && fact < FACT_COUNT; fact++)
            if (strcmp(item.strings[0], fact_names[fact]) == 0)
                fact_set(part->facts, fact, item.strings[1]);
        if (item.tag != ITEM_EVENT)
            continue;
        struct event_record record;
        item_copy(&item, 0, &record, sizeof record);
        const struct event event = {(char *)item.strings[0], (char *)item.strings[1],
                                    (char *)item.strings[2], record.scope, record.period};
        event_copy(record.scope == SCOPE_SAMPLED ? APPEND(part->sampled, part->sampled_count)
                                                 : APPEND(part->events, part->event_count),
                   &event);
    }
}

static bool same_events(const struct event *first, const struct event *second, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(first[i].name, second[i].name) != 0 ||
            strcmp(first[i].cause, second[i].cause) != 0)
            return false;
    return true;
}

static bool same_description(const struct part *first, const struct part *second)
{
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (strcmp(first->facts[i], second->facts[i]) != 0 && i != FACT_CONSTANTS &&
            i != FACT_HOSTS)
            return false;
    return first->event_count == second->event_count &&
           first->sampled_count == second->sampled_count &&
           same_events(first->events, second->events, first->event_count) &&
           same_events(first->sampled, second->sampled, first->sampled_count);
}

static struct part *part_for(struct parts *parts, const struct snapshot *snapshot,
                             const char *definitions)
{
    struct part *part = part_create();
    read_description(snapshot, part);
    fact_set(part->facts, FACT_DEFINITIONS, definitions ? definitions : "");
    for (size_t i = 0; i < parts->count; i++) {
        if (same_description(parts->items[i], part)) {
            if (part->facts[FACT_HOSTS][0])
                fact_set(parts->items[i]->facts, FACT_HOSTS, part->facts[FACT_HOSTS]);
            part_destroy(part);
            return parts->items[i];
        }
    }
    return *APPEND(parts->items, parts->count) = part;
}

static int by_thread_and_region(const void *left, const void *right)
{
    const struct pending_row *a = left, *b = right;
    if (a->record.thread != b->record.thread)
        return a->record.thread < b->record.thread ? -1 : 1;
    if (a->record.region != b->record.region)
        return a->record.region < b->record.region ? -1 : 1;
    return a->is_left_out - b->is_left_out;
}

/* Two paths become one region when they get the same name. */
static void add_cell(struct part *part, size_t at, struct cell_record cell, double earlier,
                     double added)
{
    const double share = earlier + added > 0 ? added / (earlier + added) : 1;
    const bool is_first = isnan(part->counts[at]);
    if (isnan(cell.count)) {
        part->coverage[at] *= (float)(1 - share);
        return;
    }
    part->counts[at] = (is_first ? 0 : part->counts[at]) + cell.count;
    part->errors[at] = hypotf(part->errors[at], cell.error);
    if (part->coverage[at] != cell.coverage)
        part->coverage[at] = (float)(part->coverage[at] * (1 - share) + cell.coverage * share);
}

static void add_row(struct part *part, const struct pending_row *pending, size_t index)
{
    struct row *row = &part->rows[index];
    const struct row_record *record = &pending->record;
    for (size_t e = 0, offset = sizeof *record; e < part->event_count; e++) {
        struct cell_record cell;
        if (part->events[e].cause[0])
            continue;
        item_copy(&pending->item, offset, &cell, sizeof cell);
        add_cell(part, index * part->event_count + e, cell, row->time, record->time);
        offset += sizeof cell;
    }
    row->flags |= record->flags;
    row->calls += record->calls;
    row->time += record->time;
    row->wait_time += record->wait_time;
    row->overhead_time += record->overhead_time;
    if (!isnan(record->bytes))
        row->bytes = (isnan(row->bytes) ? 0 : row->bytes) + record->bytes;
}

static void add_rows(struct recovery *recovery)
{
    struct part *part = recovery->part;
    if (recovery->row_count)
        qsort(recovery->rows, recovery->row_count, sizeof *recovery->rows, by_thread_and_region);
    for (size_t i = 0, index = NO_INDEX; i < recovery->row_count; i++) {
        const struct pending_row *pending = &recovery->rows[i];
        if (index == NO_INDEX || part->rows[index].thread != pending->record.thread ||
            part->rows[index].region != pending->record.region)
            index = part_add_row(part, pending->record.thread, pending->record.region);
        if (pending->is_left_out)
            part->rows[index].flags |= pending->record.flags & ROW_INNERMOST;
        else
            add_row(part, pending, index);
    }
}

static void read_counts(struct recovery *recovery, const struct item *item, uint32_t *sampled)
{
    struct part *part = recovery->part;
    const struct naming *naming = &recovery->naming;
    const uint32_t process = (uint32_t)part->process_count - 1;
    if (item->tag == ITEM_ROW) {
        struct pending_row row = {.item = *item};
        item_copy(item, 0, &row.record, sizeof row.record);
        if (row.record.region >= naming->path_count)
            return;
        row.is_left_out = naming->paths[row.record.region].is_left_out;
        row.record.region = naming->paths[row.record.region].region;
        *APPEND(recovery->rows, recovery->row_count) = row;
    } else if (item->tag == ITEM_SAMPLE) {
        struct sample_record record;
        item_copy(item, 0, &record, sizeof record);
        if (record.region < naming->path_count && record.event < part->sampled_count)
            *APPEND(part->samples, part->sample_count) =
                (struct sample){process,
                                record.thread,
                                naming->paths[record.region].region,
                                record.event,
                                naming_site(&recovery->naming, record.module, record.offset),
                                record.samples,
                                record.weight};
    } else if (item->tag == ITEM_EVENT) {
        struct event_record record;
        item_copy(item, 0, &record, sizeof record);
        if (record.scope == SCOPE_SAMPLED)
            *APPEND(part->sample_totals, part->sample_total_count) = (struct sample_total){
                process, (*sampled)++, record.exact_count, record.lost, record.throttles};
    }
}

static void recover_process(struct part *part, const struct snapshot *snapshot,
                            struct name_cache *cache)
{
    struct recovery recovery = {.part = part, .naming = {.cache = cache, .part = part}};
    struct process *process = APPEND(part->processes, part->process_count);
    struct item item;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);) {
        if (item.tag == ITEM_RANK)
            item_copy(&item, 0, &process->record, sizeof process->record);
        else if (item.tag == ITEM_NOTE)
            strings_add_once(&recovery.naming.notes, item.strings[0]);
        else if (item.tag == ITEM_MODULE)
            naming_add_module(&recovery.naming, item.strings[0], item.strings[1]);
    }
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);) {
        struct path_record record;
        item_copy(&item, 0, &record, sizeof record);
        if (item.tag == ITEM_PATH)
            naming_add_path(&recovery.naming, &record, item.strings[0]);
    }
    uint32_t sampled = 0;
    for (size_t cursor = 0; snapshot_next(snapshot, &cursor, &item);)
        read_counts(&recovery, &item, &sampled);
    add_rows(&recovery);
    process->notes = strings_join(&recovery.naming.notes, "\n");
    naming_clear(&recovery.naming);
    free(recovery.rows);
}

static int by_rank(const void *left, const void *right)
{
    const struct snapshot *a = left, *b = right;
    if (a->header.rank != b->header.rank)
        return a->header.rank < b->header.rank ? -1 : 1;
    return ORDER_BY(a->header.process, b->header.process);
}

bool parts_recover(struct parts *parts, const char *path, struct symbols *symbols,
                   struct error *error)
{
    *parts = (struct parts){0};
    struct journal *journal = journal_read(path, error);
    if (!journal)
        return false;
    struct name_cache cache = {.symbols = symbols};
    qsort(journal->snapshots, journal->snapshot_count, sizeof *journal->snapshots, by_rank);
    for (size_t i = 0; i < journal->snapshot_count; i++)
        recover_process(part_for(parts, &journal->snapshots[i], journal->definitions),
                        &journal->snapshots[i], &cache);
    name_cache_clear(&cache);
    parts->loss = journal->loss ? must_strdup(journal->loss) : NULL;
    journal_destroy(journal);
    for (size_t i = 0; i < parts->count; i++) {
        if (!part_is_consistent(parts->items[i]) || !parts->items[i]->facts[FACT_LAUNCH][0]) {
            parts_clear(parts);
            return fail(error, "%s is damaged", path);
        }
    }
    return true;
}

void parts_clear(struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++)
        part_destroy(parts->items[i]);
    free(parts->items);
    free(parts->loss);
    *parts = (struct parts){0};
}
