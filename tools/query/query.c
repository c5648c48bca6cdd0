#include "tools/query/query.h"

#include "tools/definitions/files.h"
#include "tools/query/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct query {
    struct query_request request;
    struct query_table *table;
    struct query_row *rows;
    struct index_set *children;
    void *self_sums;
    char **labels;
    struct definitions *definitions;
    struct values *values;
    struct view outline;
    struct quantities quantities;
};

static void make_rows(struct query *query)
{
    struct query_table *table = query->table;
    const size_t nodes = results_summary(table->results)->nodes.count;
    query->rows = must_alloc(table->keys->count, sizeof *query->rows);
    for (size_t key = 0; key < table->keys->count; key++)
        query->rows[key] = query_table_row(
            table, (const char *)table->job_sums + key * table->type->sums_size, key, nodes);
    query->labels = keys_labels(table->keys);
    query->children = keys_children(table->keys);
    query->self_sums = table->type->self ? sums_create(table, 1) : NULL;
}

/* Drops the optional metrics that were not counted, and then the headings left with nothing. */
static void trim_outline(struct query *query)
{
    struct view *outline = &query->outline;
    size_t first_kept = outline->count;
    for (size_t i = outline->count; i-- > 0;) {
        const struct view_line line = outline->lines[i];
        bool keep = first_kept < outline->count && outline->lines[first_kept].depth > line.depth;
        if (line.metric) {
            const struct value value = query_metric(query, &query->rows[0], line.metric);
            const uint32_t excuses = TAG_OPTIONAL | TAG_WITHOUT_PMU |
                                     (value.note_kind == NOTE_NOT_COLLECTED ? TAG_SAMPLED : 0);
            keep = value.quality != QUALITY_UNAVAILABLE || !(line.tags & excuses);
        }
        if (keep)
            outline->lines[--first_kept] = line;
    }
    outline->count -= first_kept;
    if (outline->count)
        memmove(outline->lines, outline->lines + first_kept,
                outline->count * sizeof *outline->lines);
}

static bool choose_quantities(struct query *query, struct error *error)
{
    char *const *facts = results_summary(query->table->results)->facts;
    struct request of_run = {0};
    strings_split(&of_run.analyses, facts[FACT_ANALYSES], ",");
    strings_split(&of_run.metrics, facts[FACT_METRICS], ",");
    strings_split_events(&of_run.events, query->table->asked_events);
    const struct request *chosen =
        request_is_empty(&query->request.quantities) ? &of_run : &query->request.quantities;
    /* A name that the run itself did not know was reported then, and is in its notes. */
    const bool ok =
        view_build(&query->outline, query->definitions, chosen, query_arch(query), error) ||
        chosen == &of_run;
    if (ok) {
        trim_outline(query);
        query->quantities =
            quantities_list(query->table, query->values, &chosen->events, &query->outline);
    }
    request_clear(&of_run);
    return ok;
}

struct query *query_open(struct results *results, const struct query_request *request,
                         struct error *error)
{
    struct query_table *table = query_table_open(results, request, error);
    if (!table)
        return NULL;
    struct query *query = must_alloc(1, sizeof *query);
    *query = (struct query){.request = *request, .table = table};
    make_rows(query);
    query->definitions =
        definitions_for_run(results_summary(results), &request->definition_files, error);
    if (query->definitions) {
        query->values = values_create(table, &query->rows[0], query->definitions,
                                      &request->quantities.constants);
        if (choose_quantities(query, error))
            return query;
    }
    query_close(query);
    return NULL;
}

void query_close(struct query *query)
{
    if (!query)
        return;
    free(query->quantities.items);
    view_clear(&query->outline);
    values_destroy(query->values);
    definitions_destroy(query->definitions);
    sums_destroy(query->table, query->self_sums, 1);
    keys_free_children(query->children, query->table->keys->count);
    for (size_t key = 0; key < query->table->keys->count; key++)
        free(query->labels[key]);
    free(query->labels);
    free(query->rows);
    query_table_close(query->table);
    free(query);
}

struct query_table *query_table(const struct query *query)
{
    return query->table;
}

struct results *query_results(const struct query *query)
{
    return query->table->results;
}

const struct query_request *query_request(const struct query *query)
{
    return &query->request;
}

const struct definitions *query_definitions(const struct query *query)
{
    return query->definitions;
}

const struct regions *query_keys(const struct query *query)
{
    return query->table->keys;
}

const char *query_label(const struct query *query, size_t key)
{
    return query->labels[key] ? query->labels[key] : query->table->keys->items[key].name;
}

const struct index_set *query_children(const struct query *query, size_t key)
{
    return &query->children[key];
}

const struct quantities *query_quantities(const struct query *query)
{
    return &query->quantities;
}

const struct view *query_outline(const struct query *query)
{
    return &query->outline;
}

const char *query_arch(const struct query *query)
{
    return results_summary(query->table->results)->models[0].arch;
}

const struct query_row *query_rows(const struct query *query)
{
    return query->rows;
}

bool query_wants(const struct query *query, size_t key)
{
    return query->table->wanted[key];
}

bool query_is_sampled(const struct query *query)
{
    return query->table->type->samples != NULL;
}

bool query_has_places(const struct query *query)
{
    return query->table->type->place != NULL;
}

struct key_place query_place(const struct query *query, size_t key)
{
    return query->table->type->place(query->table, key);
}

const struct quantity *query_find_quantity(const struct query *query, const char *name)
{
    return quantities_find(&query->quantities, query->definitions, name);
}

double query_constant(const struct query *query, const char *name)
{
    return values_constant(query->values, name);
}

const struct quantity *query_first_event(const struct query *query)
{
    for (size_t i = 0; i < query->quantities.count; i++) {
        const struct event_binding *event = query->quantities.items[i].event;
        if (event && event->columns.count &&
            !query->table->columns[event->columns.items[0]].event.cause[0])
            return &query->quantities.items[i];
    }
    return NULL;
}

struct value query_value(struct query *query, const struct query_row *row,
                         const struct quantity *quantity)
{
    return quantity->metric  ? values_metric(query->values, row, quantity->metric)
           : quantity->event ? values_event(query->values, row, quantity->event)
           : quantity->measure == MEASURE_DECLARED
               ? values_declared(query->values, row, quantity->name)
               : values_measure(query->values, row, quantity->measure);
}

struct value query_metric(struct query *query, const struct query_row *row,
                          const struct metric *metric)
{
    return values_metric(query->values, row, metric);
}

double query_measure(const struct query *query, const struct query_row *row, enum measure measure)
{
    return values_measure(query->values, row, measure).number;
}

bool query_is_flagged(struct query *query, const struct query_row *row, const struct metric *metric)
{
    return values_is_flagged(query->values, row, metric);
}

double query_stake(struct query *query, const struct query_row *row, const struct metric *metric)
{
    return values_stake(query->values, row, metric);
}

bool query_holds(struct query *query, const struct query_row *row, const struct metric *metric,
                 const struct expr *condition)
{
    return values_hold(query->values, row, metric, condition);
}

struct marks query_marks(const struct query *query, const struct query_row *row)
{
    const struct table_type *type = query->table->type;
    return type->marks ? *type->marks(row->sums)
                       : (struct marks){.slowest_rank = -1, .busiest_rank = -1};
}

/* Measuring takes a tenth of its time, or a read takes about as long as an entry. */
bool query_is_too_short(const struct query *query, const struct query_row *row)
{
    const double calls = query_measure(query, row, MEASURE_CALLS),
                 time = query_measure(query, row, MEASURE_THREAD_TIME);
    return row->key && calls > 0 &&
           (query_measure(query, row, MEASURE_OVERHEAD_TIME) > 0.1 * time ||
            ((query_marks(query, row).flags & ROW_SUBSET) && time < 2e-6 * calls));
}

struct sampling query_sampling(const struct query *query, const struct query_row *row,
                               const struct quantity *event)
{
    const struct index_set *columns = &event->event->columns;
    struct sampling sampling = {0, NAN};
    for (size_t i = 0; i < columns->count; i++) {
        sampling.samples += query->table->type->samples(row->sums, columns->items[i]);
        sampling.period = (double)query->table->columns[columns->items[i]].event.period;
    }
    return sampling;
}

bool query_self_row(struct query *query, const struct query_row *rows, size_t key,
                    struct query_row *self)
{
    struct query_table *table = query->table;
    if (!table->type->self)
        return false;
    table->type->self(table, rows, key, &query->children[key], query->self_sums);
    *self = query_table_row(table, query->self_sums, key, 0);
    return true;
}

void query_scan(struct query *query, rank_rows_visitor visit, void *context)
{
    query->table->type->scan(query->table, NULL, visit, context);
}

struct ranked {
    double number;
    const char *name;
    size_t key;
};

static int by_number(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    return a->number != b->number     ? ORDER_BY(b->number, a->number)
           : strcmp(a->name, b->name) ? strcmp(a->name, b->name)
                                      : ORDER_BY(a->key, b->key);
}

void query_sort(struct query *query, const struct query_row *rows, const struct quantity *quantity,
                size_t *keys, size_t count)
{
    struct ranked *ranked = must_alloc(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++) {
        const double number = quantity ? query_value(query, &rows[keys[i]], quantity).number : 0;
        ranked[i] = (struct ranked){isnan(number) ? -INFINITY : number,
                                    query->table->keys->items[keys[i]].name, keys[i]};
    }
    qsort(ranked, count, sizeof *ranked, by_number);
    for (size_t i = 0; i < count; i++)
        keys[i] = ranked[i].key;
    free(ranked);
}
