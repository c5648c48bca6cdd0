#include "tools/store/join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIFFERING_NOTE                                                                             \
    "the joined passes differ in their regions or calls, so ratios that span them are rough"
#define SAMPLES_NOTE "samples are not joined; keep the passes, and report on each for its own"

/* A part of one pass, with where its regions and events go in the joined part. */
struct pass {
    struct opened_part opened;
    size_t *regions, *events;
};

static bool has_rank_of(const struct part_ref *ref, const struct opened_part *base)
{
    for (size_t i = 0; i < base->part->process_count; i++)
        for (size_t k = 0; base->included[i] && k < ref->process_count; k++)
            if (ref->processes[k].rank == base->part->processes[i].record.rank)
                return true;
    return false;
}

static void join_list(struct part *joined, const struct part *from, enum fact fact)
{
    struct strings all = {0}, once = {0};
    strings_split_events(&all, joined->facts[fact]);
    strings_split_events(&all, from->facts[fact]);
    const bool asked_nothing = !from->facts[FACT_ANALYSES][0] && !from->facts[FACT_METRICS][0] &&
                               !from->facts[FACT_EVENTS][0];
    if (fact == FACT_ANALYSES && asked_nothing)
        strings_add(&all, "overview");
    for (size_t i = 0; i < all.count; i++)
        strings_add_once(&once, all.items[i]);
    free(joined->facts[fact]);
    joined->facts[fact] = strings_join(&once, ",");
    strings_clear(&all);
    strings_clear(&once);
}

static size_t event_position(struct part *joined, const struct event *event)
{
    for (size_t i = 0; i < joined->event_count; i++) {
        if (strcmp(joined->events[i].name, event->name) != 0)
            continue;
        if (!event->cause[0])
            joined->events[i].cause[0] = '\0';
        return i;
    }
    event_copy(APPEND(joined->events, joined->event_count), event);
    return joined->event_count - 1;
}

static void describe_pass(struct part *joined, struct pass *pass, bool is_first)
{
    const struct part *part = pass->opened.part;
    for (enum fact fact = FACT_ANALYSES; fact <= FACT_EVENTS; fact++)
        join_list(joined, part, fact);
    if (!strstr(joined->facts[FACT_DEFINITIONS], part->facts[FACT_DEFINITIONS])) {
        char *both =
            must_format("%s\f%s", joined->facts[FACT_DEFINITIONS], part->facts[FACT_DEFINITIONS]);
        fact_set(joined->facts, FACT_DEFINITIONS, both);
        free(both);
    }
    pass->regions = regions_map(&joined->regions, &part->regions, is_first);
    if (is_first)
        free(regions_map(&joined->frames, &part->frames, true));
    pass->events = must_alloc(part->event_count, sizeof *pass->events);
    for (size_t e = 0; e < part->event_count; e++)
        pass->events[e] = event_position(joined, &part->events[e]);
    for (size_t i = 0; i < part->table_count; i++)
        if (!part_find_table(joined, part->tables[i].name))
            part_table_declare_like(APPEND(joined->tables, joined->table_count), &part->tables[i]);
}

/* Returns whether the pass did the same as the first. */
static bool take_counts(struct part *joined, const struct pass *pass, const struct process *from)
{
    const struct process *into = &joined->processes[joined->process_count - 1];
    const struct part *part = pass->opened.part;
    bool same = from->row_count == into->row_count;
    for (size_t r = from->first_row; into->row_count && r < from->first_row + from->row_count;
         r++) {
        const size_t found = part_find_row(joined, into, part->rows[r].thread,
                                           (uint32_t)pass->regions[part->rows[r].region]);
        const struct row *row = found == NO_INDEX ? NULL : &joined->rows[found];
        same &= row && (row->calls == part->rows[r].calls ||
                        joined->regions.items[row->region].kind == KIND_MPI);
        for (size_t e = 0; row && e < part->event_count; e++) {
            const size_t at = found * joined->event_count + pass->events[e],
                         own = r * part->event_count + e;
            if (isnan(part->counts[own]) ||
                (!isnan(joined->counts[at]) && joined->coverage[at] >= part->coverage[own]))
                continue;
            joined->counts[at] = part->counts[own];
            joined->coverage[at] = part->coverage[own];
            joined->errors[at] = part->errors[own];
        }
    }
    return same;
}

/* Gives the last process a table's rows from this pass. False if it lacks the rank or the table. */
static bool take_table(const struct part *joined, struct part_table *into, const struct pass *pass)
{
    const struct part *part = pass->opened.part;
    const struct part_table *from = part_find_table(part, into->name);
    const int32_t rank = joined->processes[joined->process_count - 1].record.rank;
    size_t process = 0;
    while (process < part->process_count &&
           (!pass->opened.included[process] || part->processes[process].record.rank != rank))
        process++;
    if (process == part->process_count || !from || !part_tables_are_alike(into, from))
        return false;
    const size_t key = part_table_key_of(from, DIMENSION_REGION),
                 end = part_table_first_row(from, process + 1);
    for (size_t row = part_table_first_row(from, process); row < end; row++) {
        uint32_t keys[MOST_KEYS];
        memcpy(keys, part_table_keys(from, row), part_table_key_count(from) * sizeof *keys);
        keys[0] = (uint32_t)joined->process_count - 1;
        const size_t region = key == NO_INDEX ? 0 : pass->regions[keys[key]];
        if (key != NO_INDEX)
            keys[key] = (uint32_t)region;
        if (region != NO_INDEX)
            part_table_add_row(into, keys, part_table_values(from, row));
    }
    return true;
}

/* Without rows, the last process would seem to have had nothing to add to its regions. */
static void mark_unknown(const struct part *joined, struct part_table *table)
{
    const uint32_t position = (uint32_t)joined->process_count - 1;
    const struct process *process = &joined->processes[position];
    const size_t key = part_table_key_of(table, DIMENSION_REGION);
    for (size_t i = 0; key != NO_INDEX && part_table_has_measures(table) && i < process->row_count;
         i++) {
        const struct row *row = &joined->rows[process->first_row + i];
        uint32_t keys[] = {position, row->thread, 0};
        keys[key] = row->region;
        part_table_add_row(table, keys, NULL);
    }
}

static void join_tables(const struct part *joined, const struct pass *passes, size_t pass_count)
{
    for (size_t i = 0; i < joined->table_count; i++) {
        /* The frames are the first pass's. */
        const size_t usable = joined->tables[i].dimensions & BY(STACK) ? 1 : pass_count;
        size_t pass = 0;
        while (pass < usable && !take_table(joined, &joined->tables[i], &passes[pass]))
            pass++;
        if (pass == usable)
            mark_unknown(joined, &joined->tables[i]);
    }
}

static void take_labels(struct part *joined, const struct part *from, const struct process *process)
{
    for (const struct label *label = from->labels; label < from->labels + from->label_count;
         label++)
        if (&from->processes[label->process] == process)
            *APPEND(joined->labels, joined->label_count) =
                (struct label){(uint32_t)joined->process_count - 1, label->dimension, label->key,
                               must_strdup(label->name)};
}

static void join_process(struct part *joined, const struct pass *passes, size_t pass_count,
                         const struct process *first)
{
    struct process *process = APPEND(joined->processes, joined->process_count);
    process->record = first->record;
    process->record.process = hash_bytes(first->record.process, joined->facts[FACT_LAUNCH],
                                         strlen(joined->facts[FACT_LAUNCH]));
    for (size_t r = 0; r < first->row_count; r++) {
        const struct row *row = &passes[0].opened.part->rows[first->first_row + r];
        const size_t added = part_add_row(joined, row->thread, row->region);
        joined->rows[added] = *row;
    }
    join_tables(joined, passes, pass_count);
    take_labels(joined, passes[0].opened.part, first);
    bool same = true, has_samples = false;
    for (const struct pass *pass = passes; pass < passes + pass_count; pass++) {
        for (size_t i = 0; i < pass->opened.part->process_count; i++) {
            const struct process *other = &pass->opened.part->processes[i];
            if (!pass->opened.included[i] || other->record.rank != first->record.rank)
                continue;
            same &= take_counts(joined, pass, other);
            has_samples |= pass->opened.part->sampled_count > 0;
            if (other->record.ending != ENDING_EXIT) {
                process->record.ending = other->record.ending;
                process->record.code = other->record.code;
            }
        }
    }
    process->notes = must_format("%s%s%s", first->notes, same ? "" : "\n" DIFFERING_NOTE,
                                 has_samples ? "\n" SAMPLES_NOTE : "");
}

static char *joined_id(const struct inputs *inputs)
{
    struct text id = {0};
    for (size_t i = 0; i < inputs->launch_count; i++)
        text_addf(&id, "%s%s", i ? "+" : "", inputs->launches[i].id);
    return text_take(&id);
}

struct part *inputs_joined_part(struct inputs *inputs, const struct opened_part *base)
{
    struct pass *passes = NULL;
    size_t count = 0;
    APPEND(passes, count)->opened = *base;
    for (const struct launch_entry *launch = inputs->launches + 1;
         launch < inputs->launches + inputs->launch_count; launch++) {
        for (size_t i = 0; i < launch->part_count; i++) {
            struct opened_part opened;
            if (!has_rank_of(&launch->parts[i], base) ||
                !inputs_read_part(inputs, &launch->parts[i], EXTENT_WHOLE, &opened))
                continue;
            if (strcmp(opened.part->facts[FACT_ARCH], base->part->facts[FACT_ARCH]) == 0) {
                APPEND(passes, count)->opened = opened;
                continue;
            }
            strings_add_once(&inputs->problems,
                             "a pass that ran on another processor model was left out of the join");
            opened_part_close(&opened);
        }
    }
    struct part *joined = part_create();
    for (enum fact fact = 0; fact < FACT_COUNT; fact++)
        fact_set(joined->facts, fact, base->part->facts[fact]);
    free(joined->facts[FACT_LAUNCH]);
    joined->facts[FACT_LAUNCH] = joined_id(inputs);
    for (size_t i = 0; i < count; i++)
        describe_pass(joined, &passes[i], i == 0);
    for (size_t i = 0; i < base->part->process_count; i++)
        if (base->included[i])
            join_process(joined, passes, count, &base->part->processes[i]);
    for (size_t i = 0; i < joined->table_count; i++)
        part_table_sort(&joined->tables[i]);
    for (size_t i = 0; i < count; i++) {
        if (i)
            opened_part_close(&passes[i].opened);
        free(passes[i].regions);
        free(passes[i].events);
    }
    free(passes);
    return joined;
}
