#include "tools/store/summary.h"

#include "support/names.h"
#include "tools/store/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NOTES = 1000, MOST_NAMED_PROGRAMS = 4 };

struct summary *summary_create(void)
{
    struct summary *summary = must_alloc(1, sizeof *summary);
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(summary->facts, fact, "");
    return summary;
}

void summary_destroy(struct summary *summary)
{
    if (!summary)
        return;
    for (size_t i = 0; i < FACT_COUNT; i++)
        free(summary->facts[i]);
    dataset_free(&model_dataset, summary->models, summary->model_count);
    dataset_free(&column_dataset, summary->columns, summary->column_count);
    dataset_free(&note_dataset, summary->notes, summary->note_count);
    dataset_free(&declared_column_dataset, summary->declared, summary->declared_count);
    free(summary->node_values);
    tallies_destroy(summary->tallies, summary->tally_count);
    site_sums_clear(&summary->sites);
    stack_sums_clear(&summary->stacks);
    regions_clear(&summary->regions);
    strings_clear(&summary->nodes);
    dict_clear(&summary->node_index);
    free(summary->members);
    free(summary);
}

size_t summary_node(struct summary *summary, const char *name)
{
    size_t *place = dict_place_text(&summary->node_index, name);
    if (*place == NO_INDEX) {
        *place = summary->nodes.count;
        strings_add(&summary->nodes, name);
    }
    return *place;
}

/* Nodes of one model can report slightly different clocks, so the first one's constants serve. */
size_t summary_model(struct summary *summary, const char *arch, const char *processor,
                     const char *constants)
{
    for (size_t i = 0; i < summary->model_count; i++)
        if (strcmp(summary->models[i].arch, arch) == 0 &&
            strcmp(summary->models[i].processor, processor) == 0)
            return i;
    const size_t model = summary->model_count;
    const size_t presence =
        summary_column(summary, model, &(struct event){"", "", "", SCOPE_THREAD, 0});
    *APPEND(summary->models, summary->model_count) = (struct processor_model){
        must_strdup(arch), must_strdup(processor), must_strdup(constants), (uint32_t)presence};
    return model;
}

size_t summary_column(struct summary *summary, size_t model, const struct event *event)
{
    for (size_t i = 0; i < summary->column_count; i++) {
        struct event *known = &summary->columns[i].event;
        if (summary->columns[i].model != model || strcmp(known->name, event->name) != 0)
            continue;
        if (!known->cause[0] && event->cause[0]) {
            free(known->cause);
            known->cause = must_strdup(event->cause);
        }
        return i;
    }
    struct count_column *column = APPEND(summary->columns, summary->column_count);
    event_copy(&column->event, event);
    column->model = (uint32_t)model;
    return summary->column_count - 1;
}

size_t summary_exact_measure(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->declared_count; i++)
        if (strcmp(summary->declared[i].name, name) == 0)
            return i;
    return NO_INDEX;
}

size_t summary_find_measure(const struct summary *summary, const char *name)
{
    size_t found = summary_exact_measure(summary, name);
    for (size_t i = 0; found == NO_INDEX && i < summary->declared_count; i++)
        if (names_match(summary->declared[i].name, name))
            found = i;
    return found;
}

size_t summary_match_measure(const struct summary *summary, const struct part_column *column)
{
    const size_t measure = summary_exact_measure(summary, column->name);
    if (measure == NO_INDEX)
        return NO_INDEX;
    const struct part_column *known = &summary->declared[measure];
    const bool agrees = strcmp(known->unit, column->unit) == 0 &&
                        known->combine == column->combine &&
                        known->inclusive == column->inclusive &&
                        (known->scope == COLUMN_OF_NODE) == (column->scope == COLUMN_OF_NODE);
    return agrees ? measure : NO_INDEX;
}

/* A derived measure keeps its name. */
static size_t declare_measure(struct summary *summary, const struct part_column *column)
{
    if (summary_exact_measure(summary, column->name) == NO_INDEX &&
        measure_find(column->name) == NO_INDEX)
        part_column_copy(APPEND(summary->declared, summary->declared_count), column);
    return summary_match_measure(summary, column);
}

double summary_total(const struct summary *summary, const char *name)
{
    return tally_declared(&summary->tallies[0], summary_find_measure(summary, name));
}

static void add_missing_tallies(struct summary *summary)
{
    while (summary->tally_count < summary->regions.count)
        tally_reset(APPEND(summary->tallies, summary->tally_count), 0);
}

size_t summary_region(struct summary *summary, int32_t parent, uint32_t kind, const char *name,
                      const char *source)
{
    const size_t region = regions_add(&summary->regions, parent, kind, name, source);
    add_missing_tallies(summary);
    return region;
}

static void add_note(struct summary *summary, const char *text, int32_t first_rank, uint32_t ranks)
{
    for (size_t i = 0; i < summary->note_count; i++) {
        if (strcmp(summary->notes[i].text, text) == 0) {
            summary->notes[i].ranks += ranks;
            return;
        }
    }
    if (summary->note_count < MOST_NOTES)
        *APPEND(summary->notes, summary->note_count) =
            (struct note){must_strdup(text), first_rank, ranks};
}

static void add_facts(struct summary *summary, char *const *facts)
{
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        if (!summary->facts[fact][0])
            fact_set(summary->facts, fact, facts[fact]);
}

void summary_add_rank(struct summary *summary, const struct process *process,
                      const struct tally *tallies)
{
    for (size_t region = 0; region < summary->regions.count; region++)
        if (!tally_is_empty(&tallies[region]))
            tally_add(&summary->tallies[region], &tallies[region], NULL);
    *APPEND(summary->members, summary->member_count) = (struct member){
        process->record, 0, tallies[0].measures[MEASURE_OUTSIDE_MPI_TIME],
        tally_declared(&tallies[0], summary_exact_measure(summary, "caused_wait_time"))};
    /* With the plain threads. */
    if (process->record.cpus > 0 && tallies[0].measures[MEASURE_THREADS_PER_CPU] > 0)
        summary->members[summary->member_count - 1].record.threads =
            (int32_t)rint(tallies[0].measures[MEASURE_THREADS_PER_CPU] * process->record.cpus);
    if (process->record.size > summary->expected_ranks)
        summary->expected_ranks = process->record.size;
    struct strings notes = {0};
    strings_split(&notes, process->notes, "\n");
    for (size_t i = 0; i < notes.count; i++)
        add_note(summary, notes.items[i], process->record.rank, 1);
    strings_clear(&notes);
}

struct summary *summary_create_for(const struct part *part, const struct part_column *derived,
                                   size_t derived_count)
{
    struct summary *summary = summary_create();
    add_facts(summary, part->facts);
    summary_node(summary, part->facts[FACT_NODE]);
    summary->has_samples = part->sampled_count > 0;
    free(regions_map(&summary->regions, &part->regions, true));
    add_missing_tallies(summary);
    for (size_t i = 0; i < part->table_count; i++) {
        const struct part_table *table = &part->tables[i];
        for (size_t k = 0; part_table_has_measures(table) && k < table->column_count; k++)
            declare_measure(summary, &table->columns[k]);
    }
    for (size_t i = 0; i < derived_count; i++)
        declare_measure(summary, &derived[i]);
    return summary;
}

static void add_root(struct summary *summary)
{
    regions_add_root(&summary->regions);
    site_sums_add_root(&summary->sites);
    APPEND(summary->tallies, summary->tally_count);
    memmove(summary->tallies + 1, summary->tallies,
            (summary->tally_count - 1) * sizeof *summary->tallies);
    summary->tallies[0] = (struct tally){0};
    tally_reset(&summary->tallies[0], 0);
    tally_add_to_root(&summary->tallies[0], &summary->tallies[1], NULL);
    for (size_t i = 0; i < summary->node_value_count; i++)
        summary->node_values[i].region++;
}

static void extend_fact(struct summary *summary, enum fact fact, const char *joint,
                        const char *more)
{
    char *both = must_format("%s%s%s", summary->facts[fact], joint, more);
    fact_set(summary->facts, fact, both);
    free(both);
}

/* An MPMD launch goes by a name like ocean+atmos, and its command reads as it does for mpirun. */
static void add_program(struct summary *into, const struct summary *from)
{
    const struct regions *regions = &into->regions;
    size_t known = 0;
    for (size_t i = regions_have_programs(regions); i < regions->count; i++) {
        if (regions->items[i].kind != KIND_PROGRAM)
            continue;
        if (strcmp(regions->items[i].name, from->regions.items[0].name) == 0)
            return;
        known++;
    }
    if (known == 1)
        add_root(into);
    if (known == 0 || known > MOST_NAMED_PROGRAMS)
        return;
    const bool is_named = known < MOST_NAMED_PROGRAMS;
    extend_fact(into, FACT_PROGRAM, "+", is_named ? from->facts[FACT_PROGRAM] : "...");
    extend_fact(into, FACT_COMMAND, " : ", is_named ? from->facts[FACT_COMMAND] : "...");
    free(regions->items[0].name);
    regions->items[0].name = must_strdup(into->facts[FACT_PROGRAM]);
}

static void keep_node_values(struct summary *into, const struct summary *from,
                             const size_t *declared, const size_t *regions)
{
    for (size_t i = 0; i < from->declared_count; i++) {
        if (declared[i] == NO_INDEX || from->declared[i].scope != COLUMN_OF_NODE)
            continue;
        for (size_t region = 0; region < from->regions.count; region++) {
            const double number = tally_declared(&from->tallies[region], i);
            if (!isnan(number))
                *APPEND(into->node_values, into->node_value_count) = (struct node_value){
                    declared[i], regions[region], summary_node(into, from->nodes.items[0]), number};
        }
    }
}

void summary_add(struct summary *into, const struct summary *from)
{
    add_facts(into, from->facts);
    add_program(into, from);
    into->has_samples |= from->has_samples;
    if (from->expected_ranks > into->expected_ranks)
        into->expected_ranks = from->expected_ranks;
    size_t *columns = must_alloc(from->column_count, sizeof *columns);
    for (size_t i = 0; i < from->column_count; i++) {
        const struct processor_model *model = &from->models[from->columns[i].model];
        columns[i] = summary_column(
            into, summary_model(into, model->arch, model->processor, model->constants),
            &from->columns[i].event);
    }
    size_t *declared = must_alloc(from->declared_count, sizeof *declared);
    for (size_t i = 0; i < from->declared_count; i++)
        declared[i] = declare_measure(into, &from->declared[i]);
    const struct tally_map map = {columns, declared};
    size_t *regions = regions_map(&into->regions, &from->regions, true);
    add_missing_tallies(into);
    for (size_t i = 0; i < from->regions.count; i++)
        tally_add(&into->tallies[regions[i]], &from->tallies[i], &map);
    if (regions_have_programs(&into->regions))
        tally_add_to_root(&into->tallies[0], &from->tallies[0], &map);
    keep_node_values(into, from, declared, regions);
    site_sums_add(&into->sites, &from->sites, regions);
    stack_sums_add(&into->stacks, &from->stacks);
    for (size_t i = 0; i < from->member_count; i++) {
        struct member *member = APPEND(into->members, into->member_count);
        *member = from->members[i];
        member->node = (uint32_t)summary_node(into, from->nodes.items[member->node]);
    }
    for (size_t i = 0; i < from->note_count; i++)
        add_note(into, from->notes[i].text, from->notes[i].first_rank, from->notes[i].ranks);
    free(regions);
    free(declared);
    free(columns);
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return ORDER_BY(a, b);
}

double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return count ? values[(count - 1) / 2] : NAN;
}

size_t summary_slow_node(const struct summary *summary, double *excess)
{
    const size_t count = summary->nodes.count;
    double *quickest = must_alloc(count, sizeof *quickest),
           *means = must_alloc(count, sizeof *means);
    double *ranks = must_alloc(count, sizeof *ranks);
    for (size_t i = 0; i < summary->member_count; i++) {
        const struct member *member = &summary->members[i];
        if (isnan(member->busy_time))
            continue;
        quickest[member->node] = ranks[member->node] > 0
                                     ? fmin(quickest[member->node], member->busy_time)
                                     : member->busy_time;
        means[member->node] += (member->busy_time - means[member->node]) / ++ranks[member->node];
    }
    size_t slowest = 0;
    for (size_t node = 1; node < count; node++)
        if (quickest[node] > quickest[slowest])
            slowest = node;
    *excess = count > 1 ? fmax(0, quickest[slowest] - median(means, count)) : 0;
    free(quickest);
    free(means);
    free(ranks);
    return slowest;
}

/* Ranks that may use the same CPUs share them, and all of a node's share the node. */
struct crowd summary_crowd(const struct summary *summary)
{
    struct dict threads = {0};
    struct crowd worst = {NAN, NAN, 0};
    for (size_t i = 0; i < summary->member_count; i++) {
        const struct rank_record *record = &summary->members[i].record;
        const int64_t keys[2][2] = {{summary->members[i].node, record->cpu_set},
                                    {summary->members[i].node, -1}};
        const int32_t cpus[2] = {record->cpus, record->node_cpus};
        for (size_t k = 0; k < 2 && cpus[k] > 0; k++) {
            size_t *sum = dict_place(&threads, keys[k], sizeof keys[k]);
            *sum = (*sum == NO_INDEX ? 0 : *sum) + (size_t)record->threads;
            if (!((double)*sum / cpus[k] <= worst.threads / worst.cpus))
                worst = (struct crowd){(double)*sum, cpus[k], summary->members[i].node};
        }
    }
    dict_clear(&threads);
    return worst;
}

static int by_rank(const void *left, const void *right)
{
    const int32_t a = ((const struct member *)left)->record.rank,
                  b = ((const struct member *)right)->record.rank;
    return ORDER_BY(a, b);
}

static int by_measure_region_and_node(const void *left, const void *right)
{
    const struct node_value *a = left, *b = right;
    return a->measure != b->measure ? ORDER_BY(a->measure, b->measure)
           : a->region != b->region ? ORDER_BY(a->region, b->region)
                                    : ORDER_BY(a->node, b->node);
}

/* `values` are of one measure and region, in order of node. */
static void combine_in_region(struct summary *summary, const struct node_value *values,
                              size_t count)
{
    const enum combination method = summary->declared[values->measure].combine;
    struct tally *tally = &summary->tallies[values->region];
    struct declared_sum *sum = tally_declared_sum(tally, values->measure);
    size_t nodes = 0;
    for (size_t first = 0, end; first < count; first = end) {
        double number = values[first].number;
        for (end = first + 1; end < count && values[end].node == values[first].node; end++)
            number = combine(combination_of_copies(method), number, values[end].number);
        sum->number = nodes++ ? combine(method, sum->number, number) : number;
    }
    sum->is_of_one_node = false;
    if (nodes == summary->nodes.count) {
        sum->threads = (uint32_t)tally->measures[MEASURE_THREADS];
        sum->has_gap = false;
    }
}

/* A node may have several parts, so its value is only known once all have been added. */
static void combine_nodes(struct summary *summary)
{
    for (size_t i = 0, count = summary->node_value_count; i < count; i++) {
        struct node_value value = summary->node_values[i];
        if (value.region && summary->regions.items[value.region].kind == KIND_PROGRAM) {
            value.region = 0;
            *APPEND(summary->node_values, summary->node_value_count) = value;
        }
    }
    const struct node_value *values = summary->node_values;
    const size_t count = summary->node_value_count;
    qsort(summary->node_values, count, sizeof *values, by_measure_region_and_node);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && values[end].measure == values[first].measure &&
               values[end].region == values[first].region)
            end++;
        combine_in_region(summary, values + first, end - first);
    }
    summary->node_value_count = 0;
}

void summary_finish(struct summary *summary)
{
    if (!summary->member_count)
        return;
    qsort(summary->members, summary->member_count, sizeof *summary->members, by_rank);
    if (summary->node_value_count)
        combine_nodes(summary);
    double *program = summary->tallies[0].measures;
    const struct crowd crowd = summary_crowd(summary);
    program[MEASURE_THREADS_PER_CPU] = crowd.threads / crowd.cpus;
    summary_slow_node(summary, &program[MEASURE_SLOW_NODE_TIME]);
}
