#include "tools/query/stack_table.h"

#include "format/stacks.h"
#include "tools/query/keys.h"
#include "tools/query/sampled_sums.h"
#include "tools/store/runtimes.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct stacks {
    struct sampled_sums all;
    struct sample_sums *selves; /* by key */
    size_t self_count;
    struct sample_sums truncated, unsampled;
    struct strings doubts;
    bool is_flat;
    bool *wanted; /* by the summary's region, while the parts are read */
    struct breakdown *breakdown;
};

/* `keys` is by frame, and 0 until that has one. A frame without a sample in the wanted regions gets
 * none. */
static size_t key_of_frame(struct stacks *stacks, const struct part *part, size_t *keys,
                           size_t frame)
{
    const struct region *function = &part->frames.items[frame];
    if (frame && !keys[frame])
        keys[frame] = sampled_key(
            &stacks->all,
            stacks->is_flat ? 0
                            : (int32_t)key_of_frame(stacks, part, keys, (size_t)function->parent),
            KIND_FUNCTION, function->name, "");
    return keys[frame];
}

static const char *outermost_name(const struct regions *frames, size_t frame)
{
    while (frames->items[frame].parent > 0)
        frame = (size_t)frames->items[frame].parent;
    return frames->items[frame].name;
}

static void collect_table(struct stacks *stacks, const struct launch_part *from,
                          const struct part_table *table, size_t *keys)
{
    const struct part_column *weight = &table->columns[STACK_WEIGHT];
    const size_t column = sampled_column(
        &stacks->all, from->model,
        &(struct event){weight->name, weight->unit, weight->absence, SCOPE_SAMPLED, 0});
    if (weight->doubt[0])
        strings_add_once(&stacks->doubts, weight->doubt);
    for (size_t row = 0; row < table->row_count; row++) {
        const uint32_t *at = part_table_keys(table, row), frame = at[2];
        const double *values = part_table_values(table, row);
        const size_t region = from->regions[at[1]];
        if (!from->included[at[0]] || region == NO_INDEX || !stacks->wanted[region] ||
            frame >= from->part->frames.count || !(values[STACK_WEIGHT] > 0))
            continue;
        const struct event_sum sum = {values[STACK_WEIGHT], fmax(0, values[STACK_SAMPLES]),
                                      fmax(0, values[STACK_SQUARES])};
        const size_t key = key_of_frame(stacks, from->part, keys, frame);
        while (stacks->self_count <= key)
            *APPEND(stacks->selves, stacks->self_count) = (struct sample_sums){0};
        sample_sums_add(&stacks->selves[key], column, sum);
        if (strcmp(table->name, STACK_TABLE) == 0) {
            const struct origin origin = {key, region, from->part->processes[at[0]].record.rank};
            breakdown_add(stacks->breakdown, origin, "self", sum.events);
            breakdown_add(stacks->breakdown, origin, "variance", sum.variance);
        }
        const char *outermost = outermost_name(&from->part->frames, frame);
        if (strcmp(outermost, TRUNCATED) == 0 || strcmp(outermost, UNSAMPLED) == 0)
            sample_sums_add(strcmp(outermost, TRUNCATED) ? &stacks->unsampled : &stacks->truncated,
                            column, sum);
    }
}

static void collect_part(void *stacks, const struct launch_part *from)
{
    const struct part *part = from->part;
    size_t *keys = must_alloc(part->frames.count, sizeof *keys);
    for (size_t i = 0; i < part->table_count; i++)
        if (table_has_stacks(&part->tables[i]))
            collect_table(stacks, from, &part->tables[i], keys);
    free(keys);
}

static void add_sums(void *into, const void *from)
{
    for (size_t column = 0; column < ((const struct sample_sums *)from)->width; column++)
        sample_sums_add(into, column, sample_sum(from, column));
}

static void note_column(const struct stacks *stacks, size_t column, struct strings *notes)
{
    const struct event *event = &stacks->all.columns[column].event;
    const struct event_sum all = sample_sum(&stacks->all.sums[0], column);
    if (!(all.events > 0))
        return;
    char *note = must_format(
        "%s: %s samples of call stacks; %s of it is truncated, and %s was not sampled", event->name,
        figure_of(all.samples, "samples").text,
        figure_of(sample_sum(&stacks->truncated, column).events / all.events, "fraction").text,
        figure_of(sample_sum(&stacks->unsampled, column).events / all.events, "fraction").text);
    strings_add(notes, note);
    free(note);
}

static bool open_stacks(struct query_table *table, const struct query_request *request,
                        struct error *error)
{
    const struct summary *summary = results_summary(table->results);
    struct stacks *stacks = table->state = must_alloc(1, sizeof *stacks);
    struct sampled_sums *all = &stacks->all;
    stacks->breakdown = request->breakdown;
    stacks->is_flat = !table->type->self;
    stacks->wanted = keys_matching(&summary->regions, request->region);
    sampled_key(all, -1, KIND_PROGRAM, summary->regions.items[0].name, "");
    results_visit_parts(table->results, collect_part, stacks);
    free(stacks->wanted);
    for (size_t key = all->sum_count; key-- > 0;) {
        if (key < stacks->self_count)
            add_sums(&all->sums[key], &stacks->selves[key]);
        if (key)
            add_sums(&all->sums[all->keys.items[key].parent], &all->sums[key]);
    }
    for (size_t column = 0; column < all->column_count; column++)
        note_column(stacks, column, &table->notes);
    for (size_t i = 0; i < stacks->doubts.count; i++)
        strings_add(&table->notes, stacks->doubts.items[i]);
    sampled_sums_lend(all, table);
    if (!all->column_count)
        return fail(error,
                    "this run has no call stacks: it was imported, or made by an older inst");
    return !all->columns[0].event.cause[0] || all->sum_count > 1 ||
           fail(error, "call stacks were not sampled: %s", all->columns[0].event.cause);
}

static void release(void *sums)
{
    free(((struct sample_sums *)sums)->columns);
}

static void close_stacks(struct query_table *table)
{
    struct stacks *stacks = table->state;
    for (size_t key = 0; key < stacks->self_count; key++)
        release(&stacks->selves[key]);
    release(&stacks->truncated);
    release(&stacks->unsampled);
    sampled_sums_clear(&stacks->all);
    strings_clear(&stacks->doubts);
    free(stacks->selves);
    free(stacks);
}

/* Where no sample fell, one would have stood for about the mean weight. */
static struct value count_of(const struct query_table *table, const struct query_row *row,
                             size_t column)
{
    const struct event_sum sum = sample_sum(row->sums, column),
                           all = sample_sum(table->job_sums, column);
    if (table->columns[column].event.cause[0] && all.events == 0)
        return value_unavailable(NOTE_CAUSE, table->columns[column].event.cause);
    return (struct value){.number = sum.events,
                          .error = sum.samples > 0 ? sqrt(sum.variance)
                                                   : all.events / fmax(1, all.samples),
                          .coverage = 1,
                          .quality = QUALITY_ESTIMATED};
}

/* A row's own part may be empty, and is still of its processor. */
static bool has_model(const struct query_table *table, const struct query_row *row, size_t model)
{
    const struct sample_sums *whole = (const struct sample_sums *)table->job_sums + row->key;
    return sampled_has_model(table, &(struct query_row){.sums = whole, .key = row->key}, model);
}

static void reset(const struct query_table *table, void *sums)
{
    (void)table;
    release(sums);
    *(struct sample_sums *)sums = (struct sample_sums){0};
}

static void self_of(const struct query_table *table, const struct query_row *rows, size_t key,
                    const struct index_set *children, void *self)
{
    (void)rows, (void)children;
    const struct stacks *stacks = table->state;
    reset(table, self);
    if (key < stacks->self_count)
        add_sums(self, &stacks->selves[key]);
}

#define OF_BOTH                                                                                    \
    .sums_size = sizeof(struct sample_sums), .open = open_stacks, .close = close_stacks,           \
    .has_model = has_model, .count = count_of, .samples = sampled_samples

const struct table_type table_of_stack_tops = {OF_BOTH};
const struct table_type table_of_stacks = {OF_BOTH, .self = self_of, .reset = reset,
                                           .add = add_sums, .release = release};

struct query_request request_for_stacks(const struct query_request *request,
                                        const struct table_type *table)
{
    static char *cpu_time[] = {"CPU Time", NULL};
    struct query_request stacks = *request;
    stacks.table = table;
    stacks.group_by = GROUP_BY_JOB;
    if (request_is_empty(&stacks.quantities))
        stacks.quantities.metrics = (struct strings){cpu_time, 1};
    return stacks;
}
