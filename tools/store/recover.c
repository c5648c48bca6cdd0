#include "tools/store/recover.h"

#include "format/reader.h"
#include "tools/store/format1.h"
#include "tools/store/frame_recover.h"
#include "tools/store/table_recover.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct pending_row {
    struct row_record record; /* with the part's region */
    uint32_t path;
    bool is_left_out; /* its function was filtered, and `region` is the parent's */
};

/* One snapshot on its way into a part. */
struct recovery {
    struct part *part;
    struct naming naming;
    struct pending_row *rows;
    size_t row_count;
    struct item *counts;
    size_t counts_count;
    struct dict counts_index; /* by thread and path */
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
    tables_recover_declarations(part, snapshot);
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
    if (first->table_count != second->table_count)
        return false;
    for (size_t i = 0; i < first->table_count; i++)
        if (!part_tables_are_alike(&first->tables[i], &second->tables[i]))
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
static void add_count(struct part *part, size_t at, struct count_record record, double earlier,
                      double added)
{
    const double fraction = earlier + added > 0 ? added / (earlier + added) : 1;
    const bool is_first = isnan(part->counts[at]);
    if (isnan(record.count)) {
        part->coverage[at] *= (float)(1 - fraction);
        return;
    }
    part->counts[at] = (is_first ? 0 : part->counts[at]) + record.count;
    part->errors[at] = hypotf(part->errors[at], record.error);
    if (part->coverage[at] != record.coverage)
        part->coverage[at] =
            (float)(part->coverage[at] * (1 - fraction) + record.coverage * fraction);
}

static void add_row(const struct recovery *recovery, const struct pending_row *pending,
                    size_t index)
{
    struct part *part = recovery->part;
    struct row *row = &part->rows[index];
    const struct row_record *record = &pending->record;
    const uint32_t key[] = {record->thread, pending->path};
    const size_t found = dict_find(&recovery->counts_index, key, sizeof key);
    const struct item *counts = found == NO_INDEX ? &(struct item){0} : &recovery->counts[found];
    struct counts_record head;
    item_copy(counts, 0, &head, sizeof head);
    for (size_t e = 0, offset = sizeof head; e < part->event_count; e++) {
        struct count_record count = {.count = NAN};
        if (part->events[e].cause[0])
            continue;
        if (offset + sizeof count <= counts->fixed_size)
            item_copy(counts, offset, &count, sizeof count);
        add_count(part, index * part->event_count + e, count, row->time, record->time);
        offset += sizeof count;
    }
    row->flags |= record->flags | head.flags;
    row->calls += record->calls;
    row->time += record->time;
    row->wait_time += record->wait_time;
    row->overhead_time += record->overhead_time;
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
            add_row(recovery, pending, index);
    }
}

static void read_counts(struct recovery *recovery, const struct item *item, uint32_t *sampled)
{
    struct part *part = recovery->part;
    const struct naming *naming = &recovery->naming;
    const uint32_t process = (uint32_t)part->process_count - 1;
    if (item->tag == ITEM_ROW) {
        struct pending_row row = {0};
        item_copy(item, 0, &row.record, sizeof row.record);
        if (row.record.region >= naming->path_count)
            return;
        row.path = row.record.region;
        row.is_left_out = naming->paths[row.record.region].is_left_out;
        row.record.region = naming->paths[row.record.region].region;
        *APPEND(recovery->rows, recovery->row_count) = row;
    } else if (item->tag == ITEM_COUNTS) {
        struct counts_record record;
        item_copy(item, 0, &record, sizeof record);
        const uint32_t key[] = {record.thread, record.region};
        *dict_place(&recovery->counts_index, key, sizeof key) = recovery->counts_count;
        *APPEND(recovery->counts, recovery->counts_count) = *item;
    } else if (item->tag == ITEM_LABEL) {
        struct label_record record;
        item_copy(item, 0, &record, sizeof record);
        if (record.dimension == DIMENSION_REGION)
            return;
        *APPEND(part->labels, part->label_count) =
            (struct label){process, record.dimension, record.key,
                           item->strings[0][0] ? must_strdup(item->strings[0])
                           : record.dimension == DIMENSION_SITE
                               ? naming_caller(&recovery->naming, record.module, record.offset)
                               : naming_function(&recovery->naming, record.module, record.offset)};
    } else if (item->tag == ITEM_SAMPLE) {
        struct sample_record record;
        item_copy(item, 0, &record, sizeof record);
        if (record.region < naming->path_count && record.event < part->sampled_count)
            *APPEND(part->samples, part->sample_count) =
                (struct sample){process,
                                record.thread,
                                naming->paths[record.region].region,
                                record.event,
                                naming_site(&recovery->naming, record.module, record.offset,
                                            naming->paths[record.region].region),
                                record.samples,
                                record.weight};
    } else if (item->tag == ITEM_EVENT) {
        struct event_record record;
        item_copy(item, 0, &record, sizeof record);
        if (record.scope == SCOPE_SAMPLED)
            *APPEND(part->sample_totals, part->sample_total_count) = (struct sample_total){
                process,          (*sampled)++,        record.exact_count, record.lost,
                record.throttles, record.counted_time, record.missed_time, record.skid};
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
        struct label_record label;
        item_copy(&item, 0, &label, sizeof label);
        if (item.tag == ITEM_LABEL && label.dimension == DIMENSION_REGION)
            *APPEND(recovery.naming.callers, recovery.naming.caller_count) = label;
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
    frames_recover(&recovery.naming, snapshot);
    tables_recover_rows(&recovery.naming, snapshot);
    process->notes = strings_join(&recovery.naming.notes, "\n");
    naming_clear(&recovery.naming);
    free(recovery.rows);
    free(recovery.counts);
    dict_clear(&recovery.counts_index);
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
    for (size_t i = 0; i < journal->snapshot_count; i++) {
        struct snapshot snapshot = journal->snapshots[i];
        char *upgraded = format1_upgrade_snapshot(&snapshot);
        recover_process(part_for(parts, &snapshot, journal->definitions), &snapshot, &cache);
        free(upgraded);
    }
    name_cache_clear(&cache);
    parts->loss = journal->loss ? must_strdup(journal->loss) : NULL;
    journal_destroy(journal);
    for (size_t i = 0; i < parts->count; i++) {
        for (size_t k = 0; k < parts->items[i]->table_count; k++)
            part_table_sort(&parts->items[i]->tables[k]);
        part_sort_labels(parts->items[i]);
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
