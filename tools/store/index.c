#include "tools/store/index.h"

#include "tools/store/split.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    uint64_t process, sequence;
    double started, updated;
    uint32_t file, part, launch, program, node, job;
    int32_t rank, size, pid;
    bool uses_mpi, has_regions, was_replaced, was_split;
};

struct index {
    struct entry *entries;
    size_t count;
    struct dict processes, text_index;
    struct strings texts;
};

static uint32_t intern(struct index *index, const char *text)
{
    size_t *place = dict_place_text(&index->text_index, text);
    if (*place == NO_INDEX) {
        *place = index->texts.count;
        strings_add(&index->texts, text);
    }
    return (uint32_t)*place;
}

static void add_part(struct index *index, size_t file, size_t position, const struct part *part,
                     bool is_journal)
{
    const uint32_t launch = intern(index, part->facts[FACT_LAUNCH]),
                   program = intern(index, part->facts[FACT_PROGRAM]);
    const uint32_t node = intern(index, part->facts[FACT_NODE]),
                   job = intern(index, part->facts[FACT_JOB]);
    for (size_t i = 0; i < part->process_count; i++) {
        const struct rank_record *record = &part->processes[i].record;
        size_t *place = dict_place(&index->processes, &record->process, sizeof record->process);
        if (*place == NO_INDEX) {
            *place = index->count;
            APPEND(index->entries, index->count)->process = record->process;
        } else if (record->sequence < index->entries[*place].sequence + is_journal) {
            continue;
        }
        index->entries[*place] = (struct entry){.process = record->process,
                                                .sequence = record->sequence,
                                                .started = record->started,
                                                .updated = record->updated,
                                                .file = (uint32_t)file,
                                                .part = (uint32_t)position,
                                                .launch = launch,
                                                .program = program,
                                                .node = node,
                                                .job = job,
                                                .rank = record->rank,
                                                .size = record->size,
                                                .pid = record->pid,
                                                .uses_mpi = record->uses_mpi != 0,
                                                .has_regions = part->processes[i].row_count > 1};
    }
}

static bool add_file(struct inputs *inputs, struct index *index, size_t position,
                     struct error *error)
{
    struct input_file *file = &inputs->files[position];
    if (file->is_journal) {
        const bool ok = parts_recover(&file->recovered, file->path, inputs->symbols, error);
        for (size_t i = 0; i < file->recovered.count; i++)
            add_part(index, position, i, file->recovered.items[i], true);
        inputs_keep_or_drop(inputs, file);
        return ok;
    }
    struct store *store = inputs_store(inputs, &(struct part_ref){.file = position});
    bool ok = true;
    for (size_t i = 0; store && i < store_part_count(store); i++) {
        struct part *part = store_read_part(store, i, EXTENT_INDEX, error);
        if (part)
            add_part(index, position, i, part, false);
        ok &= part != NULL;
        part_destroy(part);
    }
    char *inherited = store ? store_read_problems(store) : NULL;
    strings_split(&inputs->problems, inherited, "\n");
    free(inherited);
    return ok;
}

static int by_pid_and_start(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->node != b->node ? ORDER_BY(a->node, b->node)
           : a->pid != b->pid ? ORDER_BY(a->pid, b->pid)
                              : ORDER_BY(a->started, b->started);
}

/* A program that did nothing but exec another, as wrappers do, is no launch. */
static void mark_replaced(struct index *index)
{
    qsort(index->entries, index->count, sizeof *index->entries, by_pid_and_start);
    for (size_t i = 0; i + 1 < index->count; i++) {
        const struct entry *next = &index->entries[i + 1];
        struct entry *entry = &index->entries[i];
        entry->was_replaced = !entry->has_regions && entry->pid > 0 && next->pid == entry->pid &&
                              next->node == entry->node && next->started - entry->started < 1;
    }
}

static int by_launch_and_rank(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->launch != b->launch             ? ORDER_BY(a->launch, b->launch)
           : a->rank != b->rank               ? ORDER_BY(a->rank, b->rank)
           : a->uses_mpi != b->uses_mpi       ? ORDER_BY(b->uses_mpi, a->uses_mpi)
           : a->has_regions != b->has_regions ? ORDER_BY(b->has_regions, a->has_regions)
                                              : ORDER_BY(a->started, b->started);
}

/* The entries are in order of launch and rank, before and after. */
static void reunite_pieces(struct index *index)
{
    struct piece *pieces = NULL;
    size_t count = 0;
    for (const struct entry *entry = index->entries; entry < index->entries + index->count;
         entry++) {
        const bool is_first = entry == index->entries || entry[-1].launch != entry->launch;
        if (is_first)
            *APPEND(pieces, count) = (struct piece){.id = index->texts.items[entry->launch],
                                                    .job = index->texts.items[entry->job],
                                                    .first_rank = entry->rank,
                                                    .started = entry->started};
        struct piece *piece = &pieces[count - 1];
        piece->rank_count += is_first || entry[-1].rank != entry->rank;
        piece->size = entry->size > piece->size ? entry->size : piece->size;
        piece->started = fmin(piece->started, entry->started);
        piece->updated = fmax(piece->updated, entry->updated);
    }
    pieces_reunite(pieces, count);
    bool has_changed = false;
    for (size_t i = 0, piece = 0; i < index->count; i++) {
        struct entry *entry = &index->entries[i];
        piece += index->texts.items[entry->launch] != pieces[piece].id;
        entry->was_split = pieces[piece].whole != piece;
        if (entry->was_split)
            entry->launch = intern(index, pieces[pieces[piece].whole].id);
        has_changed |= entry->was_split;
    }
    if (has_changed)
        qsort(index->entries, index->count, sizeof *index->entries, by_launch_and_rank);
    free(pieces);
}

struct sorter {
    struct inputs *inputs;
    struct dict launches, parts;
};

static void assign(struct sorter *sorter, const struct index *index, const struct entry *entry,
                   uint32_t turn)
{
    struct inputs *inputs = sorter->inputs;
    const uint32_t key[] = {entry->launch, turn, entry->file, entry->part};
    size_t *position = dict_place(&sorter->launches, key, 2 * sizeof *key);
    if (*position == NO_INDEX) {
        const char *id = index->texts.items[entry->launch];
        *position = inputs->launch_count;
        *APPEND(inputs->launches, inputs->launch_count) =
            (struct launch_entry){.id = turn ? must_format("%s.%u", id, turn + 1) : must_strdup(id),
                                  .program = must_strdup(index->texts.items[entry->program]),
                                  .started = entry->started,
                                  .is_side_process = turn && !entry->uses_mpi};
    }
    struct launch_entry *launch = &inputs->launches[*position];
    position = dict_place(&sorter->parts, key, sizeof key);
    if (*position == NO_INDEX || !launch->parts) {
        *position = launch->part_count;
        *APPEND(launch->parts, launch->part_count) =
            (struct part_ref){.file = entry->file,
                              .part = entry->part,
                              .was_split = entry->was_split,
                              .node = must_strdup(index->texts.items[entry->node])};
    }
    struct part_ref *ref = &launch->parts[*position];
    *APPEND(ref->processes, ref->process_count) = (struct process_ref){entry->process, entry->rank};
    launch->rank_count++;
}

static int by_start(const void *left, const void *right)
{
    const struct launch_entry *a = left, *b = right;
    return a->started != b->started ? ORDER_BY(a->started, b->started) : strcmp(a->id, b->id);
}

void inputs_index(struct inputs *inputs)
{
    struct index index = {0};
    struct error error;
    for (size_t i = 0; i < inputs->file_count; i++)
        if (!add_file(inputs, &index, i, &error))
            strings_add_once(&inputs->problems, error.text);
    dict_clear(&index.processes);
    struct sorter sorter = {.inputs = inputs};
    if (index.count) {
        mark_replaced(&index);
        qsort(index.entries, index.count, sizeof *index.entries, by_launch_and_rank);
        reunite_pieces(&index);
    }
    const struct entry *previous = NULL;
    for (uint32_t i = 0, turn = 0; i < index.count; i++) {
        const struct entry *entry = &index.entries[i];
        if (entry->was_replaced)
            continue;
        turn = previous && previous->launch == entry->launch && previous->rank == entry->rank
                   ? turn + 1
                   : 0;
        assign(&sorter, &index, entry, turn);
        previous = entry;
    }
    if (inputs->launch_count)
        qsort(inputs->launches, inputs->launch_count, sizeof *inputs->launches, by_start);
    dict_clear(&sorter.launches);
    dict_clear(&sorter.parts);
    dict_clear(&index.text_index);
    strings_clear(&index.texts);
    free(index.entries);
}
