#include "tools/store/part.h"

#include "tools/store/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const fact_names[FACT_COUNT] = {
    "launch", "node",     "program", "command", "job",       "processor",   "arch",  "origin",
    "method", "analyses", "metrics", "events",  "constants", "definitions", "hosts", "label"};

/* There is one root, whatever its name. */
static size_t *place_of(struct regions *regions, int32_t parent, uint32_t kind, const char *name)
{
    struct text key = {0};
    text_add_bytes(&key, (const char *)&parent, sizeof parent);
    text_add_bytes(&key, (const char *)&kind, sizeof kind);
    text_add(&key, parent < 0 ? "" : name);
    size_t *place = dict_place(&regions->index, key.data, key.length);
    free(key.data);
    return place;
}

static size_t *look_up(struct regions *regions, int32_t parent, uint32_t kind, const char *name)
{
    const bool is_indexed = regions->index.count > 0;
    for (size_t i = 0; !is_indexed && i < regions->count; i++)
        *place_of(regions, regions->items[i].parent, regions->items[i].kind,
                  regions->items[i].name) = i;
    return place_of(regions, parent, kind, name);
}

size_t regions_find(struct regions *regions, int32_t parent, uint32_t kind, const char *name)
{
    return *look_up(regions, parent, kind, name);
}

size_t regions_add(struct regions *regions, int32_t parent, uint32_t kind, const char *name,
                   const char *source)
{
    size_t *place = look_up(regions, parent, kind, name);
    if (*place == NO_INDEX) {
        *place = regions->count;
        *APPEND(regions->items, regions->count) =
            (struct region){parent, kind, must_strdup(name), must_strdup(source)};
    }
    return *place;
}

bool regions_have_programs(const struct regions *regions)
{
    return regions->count > 1 && regions->items[1].kind == KIND_PROGRAM;
}

size_t *regions_map(struct regions *into, const struct regions *from, bool may_add)
{
    const int32_t above_root = regions_have_programs(into) && !regions_have_programs(from) ? 0 : -1;
    size_t *map = must_alloc(from->count, sizeof *map);
    for (size_t i = 0; i < from->count; i++) {
        const struct region *region = &from->items[i];
        const bool is_orphan = region->parent >= 0 && map[region->parent] == NO_INDEX;
        const int32_t parent = region->parent < 0 ? above_root : (int32_t)map[region->parent];
        map[i] = is_orphan ? NO_INDEX
                 : may_add ? regions_add(into, parent, region->kind, region->name, region->source)
                           : *look_up(into, parent, region->kind, region->name);
    }
    return map;
}

void regions_add_root(struct regions *regions)
{
    const struct region old = regions->items[0];
    APPEND(regions->items, regions->count);
    for (size_t i = regions->count - 1; i > 0; i--) {
        regions->items[i] = regions->items[i - 1];
        regions->items[i].parent++;
    }
    regions->items[0] = (struct region){-1, KIND_PROGRAM, must_strdup(old.name), must_strdup("")};
    dict_clear(&regions->index);
}

void regions_clear(struct regions *regions)
{
    dataset_free(&region_dataset, regions->items, regions->count);
    dict_clear(&regions->index);
    *regions = (struct regions){0};
}

void fact_set(char **facts, enum fact fact, const char *value)
{
    char *copy = must_strdup(value);
    free(facts[fact]);
    facts[fact] = copy;
}

void event_copy(struct event *into, const struct event *from)
{
    *into = (struct event){must_strdup(from->name), must_strdup(from->unit),
                           must_strdup(from->cause), from->scope, from->period};
}

struct part *part_create(void)
{
    struct part *part = must_alloc(1, sizeof *part);
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(part->facts, fact, "");
    return part;
}

void part_destroy(struct part *part)
{
    if (!part)
        return;
    for (size_t i = 0; i < FACT_COUNT; i++)
        free(part->facts[i]);
    regions_clear(&part->regions);
    regions_clear(&part->frames);
    dataset_free(&event_dataset, part->events, part->event_count);
    dataset_free(&sampled_dataset, part->sampled, part->sampled_count);
    for (size_t i = 0; i < part->process_count; i++)
        free(part->processes[i].notes);
    free(part->processes);
    for (size_t i = 0; i < part->table_count; i++)
        part_table_clear(&part->tables[i]);
    free(part->tables);
    dataset_free(&label_dataset, part->labels, part->label_count);
    dataset_free(&site_dataset, part->sites, part->site_count);
    free(part->rows);
    free(part->samples);
    free(part->sample_totals);
    free(part->counts);
    free(part->coverage);
    free(part->errors);
    free(part);
}

size_t part_add_row(struct part *part, uint32_t thread, uint32_t region)
{
    struct process *process = &part->processes[part->process_count - 1];
    const size_t row = part->row_count, width = part->event_count;
    if (process->row_count++ == 0)
        process->first_row = row;
    *APPEND(part->rows, part->row_count) =
        (struct row){.rank = process->record.rank, .thread = thread, .region = region};
    if (width) {
        part->counts = array_grow(part->counts, row, width * sizeof *part->counts);
        part->coverage = array_grow(part->coverage, row, width * sizeof *part->coverage);
        part->errors = array_grow(part->errors, row, width * sizeof *part->errors);
    }
    for (size_t e = 0; e < width; e++)
        part->counts[row * width + e] = NAN;
    return row;
}

static int by_thread_and_region(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return a->thread != b->thread ? ORDER_BY(a->thread, b->thread) : ORDER_BY(a->region, b->region);
}

size_t part_find_row(const struct part *part, const struct process *process, uint32_t thread,
                     uint32_t region)
{
    const struct row key = {.thread = thread, .region = region};
    const struct row *row = process->row_count
                                ? bsearch(&key, part->rows + process->first_row, process->row_count,
                                          sizeof key, by_thread_and_region)
                                : NULL;
    return row ? (size_t)(row - part->rows) : NO_INDEX;
}

struct part_table *part_find_table(const struct part *part, const char *name)
{
    for (size_t i = 0; i < part->table_count; i++)
        if (strcmp(part->tables[i].name, name) == 0)
            return &part->tables[i];
    return NULL;
}

static bool rows_are_consistent(const struct part *part, const struct process *process)
{
    if (process->first_row > part->row_count ||
        process->row_count > part->row_count - process->first_row || process->record.rank < 0)
        return false;
    const struct row *rows = part->rows + process->first_row;
    for (size_t i = 0; i < process->row_count; i++)
        if (rows[i].region >= part->regions.count ||
            (i && (rows[i].thread < rows[i - 1].thread ||
                   (rows[i].thread == rows[i - 1].thread && rows[i].region <= rows[i - 1].region))))
            return false;
    return true;
}

static int by_process_dimension_and_key(const void *left, const void *right)
{
    const struct label *a = left, *b = right;
    return a->process != b->process       ? ORDER_BY(a->process, b->process)
           : a->dimension != b->dimension ? ORDER_BY(a->dimension, b->dimension)
                                          : ORDER_BY(a->key, b->key);
}

void part_sort_labels(struct part *part)
{
    if (part->label_count)
        qsort(part->labels, part->label_count, sizeof *part->labels, by_process_dimension_and_key);
}

const char *part_label(const struct part *part, size_t process, enum dimension dimension,
                       uint32_t key)
{
    const struct label wanted = {(uint32_t)process, dimension, key, NULL};
    const struct label *found = part->label_count
                                    ? bsearch(&wanted, part->labels, part->label_count,
                                              sizeof wanted, by_process_dimension_and_key)
                                    : NULL;
    return found ? found->name : NULL;
}

static bool is_tree(const struct regions *regions)
{
    bool ok = true;
    for (size_t i = 0; ok && i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        ok = region->kind < KIND_COUNT &&
             (i ? region->parent >= 0 && (size_t)region->parent < i : region->parent == -1);
    }
    return ok;
}

static bool is_shallow(const struct regions *tree)
{
    size_t *depths = must_alloc(tree->count, sizeof *depths), i = 1;
    while (i < tree->count && (depths[i] = depths[tree->items[i].parent] + 1) <= DEEPEST_FRAME)
        i++;
    free(depths);
    return i >= tree->count;
}

bool part_is_consistent(const struct part *part)
{
    bool ok = part->regions.count > 0 && is_tree(&part->regions) && is_tree(&part->frames) &&
              is_shallow(&part->frames);
    for (size_t i = 0; ok && i < part->process_count; i++)
        ok = rows_are_consistent(part, &part->processes[i]);
    for (size_t i = 0; ok && i < part->table_count; i++)
        ok = part_table_is_consistent(&part->tables[i], part->process_count, part->regions.count);
    for (size_t i = 0; ok && i < part->label_count; i++)
        ok = part->labels[i].process < part->process_count;
    for (size_t i = 0; ok && i < part->sample_count; i++) {
        const struct sample *sample = &part->samples[i];
        ok = sample->process < part->process_count && sample->region < part->regions.count &&
             sample->event < part->sampled_count && sample->site < part->site_count;
    }
    for (size_t i = 0; ok && i < part->sample_total_count; i++)
        ok = part->sample_totals[i].process < part->process_count &&
             part->sample_totals[i].event < part->sampled_count;
    return ok;
}

const struct part_table *part_known_table(const struct part *part, const struct table *known)
{
    const struct part_table *table = part_find_table(part, known->name);
    if (!table || table->dimensions != known->dimensions)
        return NULL;
    for (size_t i = 0; i < known->column_count; i++)
        if (i >= table->column_count || strcmp(table->columns[i].name, known->columns[i].name) != 0)
            return NULL;
    return table;
}

bool region_sets_up_mpi(const struct region *region)
{
    return region->kind == KIND_MPI &&
           is_one_of(region->name,
                     "MPI_Init MPI_Init_thread MPI_Finalize MPI_Session_init MPI_Session_finalize");
}

bool region_communicates(const struct region *region)
{
    return region->kind == KIND_MPI && !region_sets_up_mpi(region) &&
           !starts_with(region->name, "MPI_File_");
}
