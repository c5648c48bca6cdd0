#include "tools/query/region_table.h"

#include "tools/query/counts.h"
#include "tools/query/keys.h"
#include "tools/query/untimed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool open_regions(struct query_table *table, const struct query_request *request,
                         struct error *error)
{
    (void)error;
    const struct summary *summary = results_summary(table->results);
    table->keys = &summary->regions;
    table->job_sums = summary->tallies;
    table->wanted = keys_matching(table->keys, request->region);
    table->columns = summary->columns;
    table->column_count = summary->column_count;
    table->asked_events = summary->facts[FACT_EVENTS];
    table->absence = strcmp(summary->facts[FACT_ORIGIN], "imported") == 0
                         ? "is not in the imported counts; is --arch right?"
                         : "was not counted in this run; run again and ask for it";
    return true;
}

bool tallied_is_empty(const void *sums)
{
    return tally_is_empty(sums);
}

bool tallied_has_model(const struct query_table *table, const struct query_row *row, size_t model)
{
    return tally_sum(row->sums, results_summary(table->results)->models[model].presence).weight > 0;
}

static struct value count_of(const struct query_table *table, const struct query_row *row,
                             size_t column)
{
    const struct counted_row counted = {results_summary(table->results), row->sums,
                                        row->key == 0 ? row->nodes : 0};
    return count_value(&counted, column);
}

double tallied_measure(const void *sums, enum measure measure)
{
    return ((const struct tally *)sums)->measures[measure];
}

double tallied_declared(const void *sums, size_t measure, bool *is_whole)
{
    *is_whole = tally_declared_is_whole(sums, measure);
    return tally_declared(sums, measure);
}

const struct marks *tallied_marks(const void *sums)
{
    return &((const struct tally *)sums)->marks;
}

struct scanner {
    struct query_table *table;
    rank_rows_visitor visit;
    void *context;
    struct query_row *rows;
    struct thread_row *threads;
    size_t thread_room;
};

static void pass_rank(void *context, const struct rank_tallies *rank)
{
    struct scanner *scanner = context;
    struct query_table *table = scanner->table;
    if (rank->thread_row_count > scanner->thread_room) {
        scanner->thread_room = rank->thread_row_count;
        scanner->threads =
            must_realloc(scanner->threads, scanner->thread_room, sizeof *scanner->threads);
    }
    for (size_t key = 0; key < table->keys->count; key++)
        scanner->rows[key] = query_table_row(table, &rank->regions[key], key, 0);
    for (size_t i = 0; i < rank->thread_row_count; i++) {
        const struct thread_tally *thread = &rank->threads[i];
        scanner->threads[i] = (struct thread_row){
            thread->thread, query_table_row(table, &thread->tally, thread->region, 0),
            part_label(rank->part, (size_t)(rank->process - rank->part->processes),
                       DIMENSION_THREAD, thread->thread)};
    }
    scanner->visit(scanner->context,
                   &(struct rank_rows){rank->part->facts[FACT_NODE], rank->process->record.rank,
                                       scanner->rows, scanner->threads, rank->thread_row_count});
}

static void scan(struct query_table *table, const char *node, rank_rows_visitor visit,
                 void *context)
{
    struct scanner scanner = {.table = table,
                              .visit = visit,
                              .context = context,
                              .rows = must_alloc(table->keys->count, sizeof *scanner.rows)};
    results_visit_ranks(table->results, node, pass_rank, &scanner);
    free(scanner.rows);
    free(scanner.threads);
}

static struct count_sum self_sum(const struct summary *summary, const struct query_row *rows,
                                 size_t key, const struct index_set *children, size_t column)
{
    const size_t presence = summary->models[summary->columns[column].model].presence;
    struct count_sum self = tally_sum(rows[key].sums, column);
    const double all = tally_sum(rows[key].sums, presence).weight;
    if (column == presence || self.weight == 0 || !children->count)
        return self;
    for (size_t i = 0; i < children->count; i++) {
        const struct count_sum child = tally_sum(rows[children->items[i]].sums, column);
        const double child_all = tally_sum(rows[children->items[i]].sums, presence).weight;
        if (child_all == 0)
            continue;
        if (child.weight == 0)
            return (struct count_sum){0};
        count_subtract(&self, all, child, child_all);
    }
    self.count = fmax(0, self.count);
    return self;
}

static void self_of(const struct query_table *table, const struct query_row *rows, size_t key,
                    const struct index_set *children, void *sums)
{
    const struct summary *summary = results_summary(table->results);
    struct tally *self = sums;
    const struct tally *whole = rows[key].sums;
    tally_reset(self, summary->column_count);
    self->marks = whole->marks;
    for (size_t i = 0; i < children->count; i++)
        self->marks.flags |= tallied_marks(rows[children->items[i]].sums)->flags;
    for (size_t column = 0; column < summary->column_count; column++)
        self->sums[column] = self_sum(summary, rows, key, children, column);
    self->measures[MEASURE_CALLS] = whole->measures[MEASURE_CALLS];
    self->measures[MEASURE_THREADS] = whole->measures[MEASURE_THREADS];
    self->measures[MEASURE_RANKS] = whole->measures[MEASURE_RANKS];
    self->measures[MEASURE_TIME] = whole->measures[MEASURE_SELF_TIME];
    self->measures[MEASURE_THREAD_TIME] = whole->measures[MEASURE_SELF_THREAD_TIME];
    const double error = tally_declared(whole, time_error_measure(summary, TIME_ERROR_OF_SELF));
    const size_t of_time = time_error_measure(summary, TIME_ERROR_OF_CALL);
    if (error > 0 && of_time != NO_INDEX)
        tally_declared_sum(self, of_time)->number = error;
}

static void reset(const struct query_table *table, void *sums)
{
    (void)table;
    tally_reset(sums, 0);
}

static void add(void *into, const void *from)
{
    tally_add(into, from, NULL);
}

static void release(void *sums)
{
    tally_clear(sums);
}

const struct table_type table_of_regions = {
    .sums_size = sizeof(struct tally),
    .open = open_regions,
    .is_empty = tallied_is_empty,
    .has_model = tallied_has_model,
    .count = count_of,
    .measure = tallied_measure,
    .declared = tallied_declared,
    .marks = tallied_marks,
    .scan = scan,
    .self = self_of,
    .reset = reset,
    .add = add,
    .release = release,
};
