#include "tools/store/packing.h"

#include "tools/store/schema.h"

#include <stdlib.h>
#include <string.h>

static void put(struct text *out, const void *bytes, size_t size)
{
    if (size)
        text_add_bytes(out, bytes, size);
}

static void take(const char **in, void *bytes, size_t size)
{
    if (size)
        memcpy(bytes, *in, size);
    *in += size;
}

static void *take_array(const char **in, size_t count, size_t size)
{
    void *items = must_alloc(count, size);
    take(in, items, count * size);
    return items;
}

static void put_text(struct text *out, const char *text)
{
    put(out, text, strlen(text) + 1);
}

static const char *take_text(const char **in)
{
    const char *text = *in;
    *in += strlen(text) + 1;
    return text;
}

/* The rows go as they are, and then the strings that they point to. */
static void put_dataset(struct text *out, const struct dataset *dataset, void *rows, size_t count)
{
    put(out, &count, sizeof count);
    put(out, rows, count * dataset->row_size);
    for (size_t c = 0; c < dataset->field_count; c++)
        for (size_t row = 0; dataset->fields[c].type == FIELD_TEXT && row < count; row++)
            put_text(out, *dataset_text_at(dataset, rows, row, c));
}

static void *take_dataset(const char **in, const struct dataset *dataset, size_t *count)
{
    take(in, count, sizeof *count);
    void *rows = take_array(in, *count, dataset->row_size);
    for (size_t c = 0; c < dataset->field_count; c++)
        for (size_t row = 0; dataset->fields[c].type == FIELD_TEXT && row < *count; row++)
            *dataset_text_at(dataset, rows, row, c) = must_strdup(take_text(in));
    return rows;
}

static void put_processes(struct text *out, const struct part *part)
{
    put(out, &part->process_count, sizeof part->process_count);
    put(out, part->processes, part->process_count * sizeof *part->processes);
    for (size_t i = 0; i < part->process_count; i++)
        put_text(out, part->processes[i].notes);
    put(out, &part->row_count, sizeof part->row_count);
    put(out, part->rows, part->row_count * sizeof *part->rows);
}

static void take_processes(const char **in, struct part *part)
{
    take(in, &part->process_count, sizeof part->process_count);
    part->processes = take_array(in, part->process_count, sizeof *part->processes);
    for (size_t i = 0; i < part->process_count; i++)
        part->processes[i].notes = must_strdup(take_text(in));
    take(in, &part->row_count, sizeof part->row_count);
    part->rows = take_array(in, part->row_count, sizeof *part->rows);
}

static void put_declared(struct text *out, const struct part_table *table)
{
    put(out, table, sizeof *table);
    put_text(out, table->name);
    put_dataset(out, &declared_column_dataset, table->columns, table->column_count);
    put(out, table->keys, table->row_count * part_table_key_count(table) * sizeof *table->keys);
    put(out, table->values, table->row_count * table->column_count * sizeof *table->values);
}

static void take_declared(const char **in, struct part_table *table)
{
    take(in, table, sizeof *table);
    table->name = must_strdup(take_text(in));
    table->columns = take_dataset(in, &declared_column_dataset, &table->column_count);
    table->keys =
        take_array(in, table->row_count, part_table_key_count(table) * sizeof *table->keys);
    table->values = take_array(in, table->row_count, table->column_count * sizeof *table->values);
}

void *summary_pack(const struct summary *summary, size_t *size)
{
    struct text out = {0};
    put(&out, &summary->expected_ranks, sizeof summary->expected_ranks);
    put(&out, &summary->has_samples, sizeof summary->has_samples);
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        put_text(&out, summary->facts[fact]);
    put_dataset(&out, &model_dataset, summary->models, summary->model_count);
    put_dataset(&out, &column_dataset, summary->columns, summary->column_count);
    put_dataset(&out, &region_dataset, summary->regions.items, summary->regions.count);
    put_dataset(&out, &declared_column_dataset, summary->declared, summary->declared_count);
    put_dataset(&out, &member_dataset, summary->members, summary->member_count);
    put_dataset(&out, &note_dataset, summary->notes, summary->note_count);
    put_dataset(&out, &site_sum_dataset, summary->sites.items, summary->sites.count);
    const struct stack_sums *stacks = &summary->stacks;
    put_dataset(&out, &frame_dataset, stacks->frames.items, stacks->frames.count);
    put(&out, stacks->times, stacks->frames.count * sizeof *stacks->times);
    put(&out, &summary->nodes.count, sizeof summary->nodes.count);
    for (size_t i = 0; i < summary->nodes.count; i++)
        put_text(&out, summary->nodes.items[i]);
    for (size_t i = 0; i < summary->regions.count; i++) {
        const struct tally *tally = &summary->tallies[i];
        put(&out, tally, sizeof *tally);
        put(&out, tally->sums, tally->width * sizeof *tally->sums);
        put(&out, tally->declared, tally->declared_count * sizeof *tally->declared);
    }
    *size = out.length;
    return text_take(&out);
}

struct summary *summary_unpack(const void *bytes)
{
    const char *in = bytes;
    struct summary *summary = summary_create();
    take(&in, &summary->expected_ranks, sizeof summary->expected_ranks);
    take(&in, &summary->has_samples, sizeof summary->has_samples);
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(summary->facts, fact, take_text(&in));
    summary->models = take_dataset(&in, &model_dataset, &summary->model_count);
    summary->columns = take_dataset(&in, &column_dataset, &summary->column_count);
    summary->regions.items = take_dataset(&in, &region_dataset, &summary->regions.count);
    summary->declared = take_dataset(&in, &declared_column_dataset, &summary->declared_count);
    summary->members = take_dataset(&in, &member_dataset, &summary->member_count);
    summary->notes = take_dataset(&in, &note_dataset, &summary->note_count);
    summary->sites.items = take_dataset(&in, &site_sum_dataset, &summary->sites.count);
    struct stack_sums *stacks = &summary->stacks;
    stacks->frames.items = take_dataset(&in, &frame_dataset, &stacks->frames.count);
    stacks->times = take_array(&in, stacks->frames.count, sizeof *stacks->times);
    size_t node_count;
    take(&in, &node_count, sizeof node_count);
    for (size_t i = 0; i < node_count; i++)
        summary_node(summary, take_text(&in));
    for (size_t i = 0; i < summary->regions.count; i++) {
        struct tally *tally = APPEND(summary->tallies, summary->tally_count);
        take(&in, tally, sizeof *tally);
        tally->sums = take_array(&in, tally->width, sizeof *tally->sums);
        tally->declared = take_array(&in, tally->declared_count, sizeof *tally->declared);
    }
    return summary;
}

void *part_pack(const struct part *part, size_t *size)
{
    struct text out = {0};
    const size_t cells = part->row_count * part->event_count;
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        put_text(&out, part->facts[fact]);
    put_dataset(&out, &event_dataset, part->events, part->event_count);
    put_dataset(&out, &region_dataset, part->regions.items, part->regions.count);
    put_dataset(&out, &frame_dataset, part->frames.items, part->frames.count);
    put_processes(&out, part);
    put(&out, &part->table_count, sizeof part->table_count);
    for (size_t i = 0; i < part->table_count; i++)
        put_declared(&out, &part->tables[i]);
    put_dataset(&out, &label_dataset, part->labels, part->label_count);
    put_dataset(&out, &sampled_dataset, part->sampled, part->sampled_count);
    put_dataset(&out, &site_dataset, part->sites, part->site_count);
    put_dataset(&out, &sample_dataset, part->samples, part->sample_count);
    put_dataset(&out, &sample_total_dataset, part->sample_totals, part->sample_total_count);
    put(&out, part->counts, cells * sizeof *part->counts);
    put(&out, part->coverage, cells * sizeof *part->coverage);
    put(&out, part->errors, cells * sizeof *part->errors);
    *size = out.length;
    return text_take(&out);
}

struct part *part_unpack(const void *bytes)
{
    const char *in = bytes;
    struct part *part = part_create();
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(part->facts, fact, take_text(&in));
    part->events = take_dataset(&in, &event_dataset, &part->event_count);
    part->regions.items = take_dataset(&in, &region_dataset, &part->regions.count);
    part->frames.items = take_dataset(&in, &frame_dataset, &part->frames.count);
    take_processes(&in, part);
    take(&in, &part->table_count, sizeof part->table_count);
    part->tables = must_alloc(part->table_count, sizeof *part->tables);
    for (size_t i = 0; i < part->table_count; i++)
        take_declared(&in, &part->tables[i]);
    part->labels = take_dataset(&in, &label_dataset, &part->label_count);
    part->sampled = take_dataset(&in, &sampled_dataset, &part->sampled_count);
    part->sites = take_dataset(&in, &site_dataset, &part->site_count);
    part->samples = take_dataset(&in, &sample_dataset, &part->sample_count);
    part->sample_totals = take_dataset(&in, &sample_total_dataset, &part->sample_total_count);
    const size_t cells = part->row_count * part->event_count;
    part->counts = take_array(&in, cells, sizeof *part->counts);
    part->coverage = take_array(&in, cells, sizeof *part->coverage);
    part->errors = take_array(&in, cells, sizeof *part->errors);
    return part;
}
