#include "tools/store/table_tally.h"

#include <math.h>

struct measure_source *measure_sources(const struct summary *summary, const struct part *part,
                                       size_t *count)
{
    struct measure_source *sources = NULL;
    *count = 0;
    /* Threads come first, so that a rank's own figure replaces the sum of its threads'. */
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < part->table_count; i++) {
            const struct part_table *table = &part->tables[i];
            const bool has_threads = table->dimensions & BY(THREAD);
            if (!part_table_has_measures(table) || has_threads != (pass == 0))
                continue;
            for (size_t column = 0; column < table->column_count; column++) {
                const size_t measure = summary_match_measure(summary, &table->columns[column]);
                if (measure != NO_INDEX)
                    *APPEND(sources, *count) = (struct measure_source){table, column, measure};
            }
        }
    }
    return sources;
}

static const struct part_column *column_of(const struct measure_source *source)
{
    return &source->table->columns[source->column];
}

static enum combination over_threads(const struct measure_source *source)
{
    const struct part_column *column = column_of(source);
    return (source->table->dimensions & BY(THREAD)) && column->scope != COLUMN_OF_THREAD
               ? combination_of_copies(column->combine)
               : column->combine;
}

static void start(struct tally *tally, const struct measure_source *source, uint32_t threads)
{
    const struct part_column *column = column_of(source);
    const enum combination over_ranks =
        column->scope == COLUMN_OF_NODE ? combination_of_copies(column->combine) : column->combine;
    *tally_declared_sum(tally, source->measure) =
        (struct declared_sum){.number = NAN,
                              .threads = threads,
                              .method = (uint8_t)over_ranks,
                              .is_of_one_node = column->scope == COLUMN_OF_NODE};
}

static void start_tallies(const struct tally_targets *targets, const struct measure_source *source,
                          bool has_rows)
{
    const bool has_threads = source->table->dimensions & BY(THREAD),
               has_regions = source->table->dimensions & BY(REGION);
    const size_t program = targets->positions[0];
    for (size_t i = 0; has_threads && i < targets->thread_count; i++) {
        struct thread_tally *thread = &targets->threads[i];
        if (has_regions || thread->region == 0 || thread->region == program)
            start(&thread->tally, source, has_regions);
    }
    const bool speaks_for_all = !has_threads && (has_regions || has_rows);
    for (size_t i = 0; i < targets->region_count; i++) {
        struct tally *tally = &targets->regions[i];
        if ((has_regions || i == 0 || i == program) && !tally_is_empty(tally))
            start(tally, source, speaks_for_all ? (uint32_t)tally->measures[MEASURE_THREADS] : 0);
    }
}

/* A value whose thread has no row in the region still counts for the rank. */
static void give(const struct measure_source *source, struct thread_tally *thread,
                 struct tally *rank, double number)
{
    const struct declared_sum more = {
        .number = number, .rank = rank->marks.slowest_rank, .has_gap = isnan(number)};
    if (thread) {
        struct declared_sum *sum = tally_declared_sum(&thread->tally, source->measure);
        declared_sum_add(sum, &more, column_of(source)->combine);
        sum->threads = 1;
    } else if (!tally_is_empty(rank)) {
        declared_sum_add(tally_declared_sum(rank, source->measure), &more, over_threads(source));
    }
}

static void give_to_region(const struct tally_targets *targets, const struct measure_source *source,
                           const uint32_t *keys, uint32_t region, double number)
{
    const struct process *process = &targets->part->processes[targets->process];
    const size_t position = targets->positions[region];
    if (position == NO_INDEX)
        return;
    const size_t key = part_table_key_of(source->table, DIMENSION_THREAD);
    const size_t row =
        key == NO_INDEX ? NO_INDEX : part_find_row(targets->part, process, keys[key], region);
    struct thread_tally *thread =
        row == NO_INDEX ? NULL : &targets->threads[targets->row_tallies[row - process->first_row]];
    give(source, thread, &targets->regions[position], number);
    if (region == 0 && position != 0)
        give(source, thread ? thread - 1 : NULL, &targets->regions[0], number);
}

void tally_measure(const struct tally_targets *targets, const struct measure_source *source)
{
    const struct part_table *table = source->table;
    const size_t first = part_table_first_row(table, targets->process),
                 end = part_table_first_row(table, targets->process + 1),
                 key = part_table_key_of(table, DIMENSION_REGION);
    start_tallies(targets, source, end > first);
    for (size_t row = first; row < end; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        const double number = part_table_values(table, row)[source->column];
        int32_t region = key == NO_INDEX ? 0 : (int32_t)keys[key];
        do {
            give_to_region(targets, source, keys, (uint32_t)region, number);
            region = targets->part->regions.items[region].parent;
        } while (region >= 0 && column_of(source)->inclusive);
    }
    if (!(table->dimensions & BY(THREAD)))
        return;
    const enum combination method = over_threads(source);
    for (size_t i = 0; i < targets->thread_count; i++) {
        const struct thread_tally *thread = &targets->threads[i];
        if (key != NO_INDEX || thread->region == 0 || thread->region == targets->positions[0])
            declared_sum_add(tally_declared_sum(&targets->regions[thread->region], source->measure),
                             &thread->tally.declared[source->measure], method);
    }
}
