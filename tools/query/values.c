#include "tools/query/values.h"

#include "metrics/spelling.h"
#include "metrics/value.h"
#include "tools/definitions/calibration.h"
#include "tools/query/blind_spots.h"
#include "tools/query/counts.h"
#include "tools/query/untimed.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum variants { VARIANTS_UNKNOWN, VARIANTS_STILL, VARIANTS_MOVED };

struct values {
    const struct query_table *table;
    const struct definitions *definitions;
    struct model *models;
    struct strings *constants, *doubted; /* by model */
    size_t model_count;
    struct strings column_keys;
    enum variants *variants; /* by column */
    struct event_binding **bindings;
    size_t binding_count;
    const struct event_binding **defined; /* by the definitions' event; bound when first read */
    enum mpi_sight mpi_sight;
    /* These are declared measures of the summary, or NO_INDEX. The first is by measure. */
    size_t *errors, time_errors[TIME_ERROR_NONE], longest_call;
    const struct query_row *job_rows;
    struct row_source source;
    struct evaluator *evaluator;
    struct query_row cached; /* the row whose terms the evaluator holds */
};

static void find_columns(const struct values *values, struct event_binding *binding)
{
    const struct query_table *table = values->table;
    for (size_t model = 0; model < values->model_count; model++) {
        char *key = event_key(values->definitions, values->models[model].arch, binding->name);
        for (size_t i = 0; i < table->column_count; i++) {
            if (table->columns[i].model != model || strcmp(values->column_keys.items[i], key) != 0)
                continue;
            index_set_add(&binding->columns, i);
            binding->unit = table->columns[i].event.unit;
        }
        free(key);
    }
}

const struct event_binding *values_bind_event(struct values *values, const char *name)
{
    for (size_t i = 0; i < values->binding_count; i++)
        if (strcmp(values->bindings[i]->name, name) == 0)
            return values->bindings[i];
    struct event_binding *binding = must_alloc(1, sizeof *binding);
    *binding = (struct event_binding){
        must_strdup(name), must_format("%s %s", name, values->table->absence), "events", {0}};
    find_columns(values, binding);
    values->bindings =
        array_grow(values->bindings, values->binding_count, sizeof(struct event_binding *));
    values->bindings[values->binding_count++] = binding;
    return binding;
}

static struct value with_ending(const struct values *values, const struct query_row *row,
                                struct value value)
{
    const struct query_table *table = values->table;
    if (value.quality != QUALITY_UNAVAILABLE &&
        (results_are_partial(table->results) ||
         (table->type->marks && (table->type->marks(row->sums)->flags & ROW_OPEN))))
        value.quality = QUALITY_PARTIAL;
    return value;
}

/* An unused vector width counts 0, which is believed if another width was counted. */
static bool has_moving_variant(const struct values *values, size_t column)
{
    const struct query_table *table = values->table;
    const size_t model = table->columns[column].model;
    if (values->variants[column] != VARIANTS_UNKNOWN)
        return values->variants[column] == VARIANTS_MOVED;
    bool found = false;
    for (size_t i = 0; i < table->column_count && !found; i++)
        found =
            table->columns[i].model == model && table->columns[i].event.name[0] &&
            table->type->count(table, values->job_rows, i).number > 0 &&
            events_are_variants(values->definitions, values->models[model].arch,
                                values->column_keys.items[column], values->column_keys.items[i]);
    values->variants[column] = found ? VARIANTS_MOVED : VARIANTS_STILL;
    return found;
}

static struct value column_value(const struct values *values, const struct query_row *row,
                                 size_t column)
{
    struct value value = values->table->type->count(values->table, row, column);
    if (!value.note || strcmp(value.note, MAY_NOT_COUNT) != 0)
        return value;
    if (has_moving_variant(values, column)) {
        value.note_kind = NOTE_NONE;
        value.note = NULL;
    } else if (value.quality == QUALITY_EXACT) {
        value.quality = QUALITY_ESTIMATED;
    }
    return value;
}

/* Of several columns with the same event, the one that covers most. */
static struct value event_on_model(const struct values *values, const struct query_row *row,
                                   size_t model, const struct event_binding *event)
{
    const struct query_table *table = values->table;
    struct value best = value_unavailable(NOTE_NOT_COLLECTED, event->absence);
    bool is_first = true;
    for (size_t i = 0; i < event->columns.count; i++) {
        if (table->columns[event->columns.items[i]].model != model)
            continue;
        const struct value value = column_value(values, row, event->columns.items[i]);
        if (is_first || value.coverage > best.coverage)
            best = value;
        is_first = false;
    }
    best.additive = true;
    return with_ending(values, row, best);
}

static bool has_model(const struct query_table *table, const struct query_row *row, size_t model)
{
    return table->type->has_model && table->type->has_model(table, row, model);
}

/* An event that some of the row's processor models lack has no total. */
struct value values_event(const struct values *values, const struct query_row *row,
                          const struct event_binding *event)
{
    struct value total = value_unavailable(NOTE_NOT_COLLECTED, event->absence);
    bool is_first = true;
    for (size_t model = 0; model < values->model_count; model++) {
        if (!has_model(values->table, row, model))
            continue;
        const struct value value = event_on_model(values, row, model, event);
        total = is_first ? value : value_pool(total, value);
        is_first = false;
    }
    if (total.note_kind == NOTE_NOT_COLLECTED && values->model_count > 1 && event->columns.count)
        total.note = "only some of the row's processor models counted this event; see --by node";
    return total;
}

static const char *measure_absence(enum measure measure)
{
    return measure >= MEASURE_THREADS_PER_CPU
               ? "it is only known for a whole rank that ended in order"

               : "these counts came without calls or times";
}

static double declared_or_zero(const struct values *values, const struct query_row *row,
                               size_t measure)
{
    bool is_whole;
    return measure == NO_INDEX || !values->table->type->declared
               ? 0
               : fmax(0, values->table->type->declared(row->sums, measure, &is_whole));
}

/* Errors are summed over threads, so that of a longest time is scaled down to it. */
static double untimed_error(const struct values *values, const struct query_row *row,
                            enum measure measure, double number)
{
    const enum time_error which = time_error_of(measure);
    const double error =
        which == TIME_ERROR_NONE ? 0 : declared_or_zero(values, row, values->time_errors[which]);
    const struct table_type *type = values->table->type;
    if (error == 0 || measures[measure].combination == COMBINE_SUM || !type->measure)
        return error;
    const double whole = type->measure(row->sums, MEASURE_THREAD_TIME);
    return which == TIME_ERROR_OF_CALL && whole > 0
               ? error * number / whole
               : error / fmax(1, type->measure(row->sums, MEASURE_RANKS));
}

struct value values_measure(const struct values *values, const struct query_row *row,
                            enum measure measure)
{
    const struct table_type *type = values->table->type;
    const double number = measure == MEASURE_NODES ? fmax(1, (double)row->nodes)
                          : type->measure          ? type->measure(row->sums, measure)
                                                   : NAN;
    if (isnan(number))
        return value_unavailable(NOTE_NOT_COLLECTED, measure_absence(measure));
    struct value value = value_exact(number);
    if (measure == MEASURE_OVERHEAD_TIME) {
        value.quality = QUALITY_ESTIMATED;
        value_note(&value, NOTE_REMARK, "from what each kind of work cost at start-up");
    }
    value = with_untimed_calls(value, untimed_error(values, row, measure, number));
    return with_ending(values, row, with_mpi_sight(value, measure, values->mpi_sight));
}

struct value values_declared(const struct values *values, const struct query_row *row,
                             const char *name)
{
    const struct table_type *type = values->table->type;
    const struct summary *summary = results_summary(values->table->results);
    const size_t measure = summary_find_measure(summary, name);
    if (measure == NO_INDEX)
        return value_unavailable(NOTE_NOT_COLLECTED, "this run did not record it");
    const char *absence = summary->declared[measure].absence;
    bool is_whole = false;
    const double number = type->declared ? type->declared(row->sums, measure, &is_whole) : NAN;
    if (isnan(number) && is_whole && !absence[0] && summary->declared[measure].inclusive &&
        summary->declared[measure].combine == COMBINE_SUM)
        return with_ending(values, row, value_exact(0));
    if (isnan(number))
        return value_unavailable(NOTE_NOT_COLLECTED,
                                 absence[0] ? absence : "it was not recorded for this row");
    struct value value = value_exact(number);
    const double error = declared_or_zero(values, row, values->errors[measure]);
    if (summary->declared[measure].doubt[0]) {
        value.quality = QUALITY_ESTIMATED;
        value_note(&value, NOTE_REMARK, summary->declared[measure].doubt);
        value.error = error;
        value = with_crowding(value, summary->declared[measure].name, summary);
    } else if (error > 0) {
        value = with_untimed_calls(value, error);
    } else if (measure == values->longest_call &&
               declared_or_zero(values, row, values->time_errors[TIME_ERROR_OF_CALL]) > 0) {
        value.quality = QUALITY_ESTIMATED;
        value_note(&value, NOTE_REMARK, "the longest of the calls that were timed");
    }
    if (!is_whole) {
        value.quality = QUALITY_PARTIAL;
        value_note(&value, NOTE_DOUBT, "some of the row's ranks or threads did not record it");
    }
    return with_ending(values, row, value);
}

static bool source_has_model(void *context, const void *row, size_t model)
{
    return has_model(((const struct values *)context)->table, row, model);
}

static struct value source_event(void *context, const void *row, size_t model, size_t event)
{
    struct values *values = context;
    if (!values->defined[event])
        values->defined[event] =
            values_bind_event(values, values->definitions->events.items[event]);
    return event_on_model(values, row, model, values->defined[event]);
}

static struct value source_measure(void *context, const void *row, enum measure measure)
{
    return values_measure(context, row, measure);
}

static struct value source_declared(void *context, const void *row, const char *name)
{
    return values_declared(context, row, name);
}

static const char *source_kind(void *context, const void *row)
{
    const struct regions *keys = ((const struct values *)context)->table->keys;
    return kind_names[keys->items[((const struct query_row *)row)->key].kind];
}

static const void *source_region(void *context, size_t key)
{
    const struct values *values = context;
    return key < values->table->keys->count ? &values->job_rows[key] : NULL;
}

/* inst 1.0.0 took the processors that PAPI did not know for any, and perf's cache events are the
 * last cache's on Intel's alone. */
static const char *arch_of(const char *stored, const char *processor)
{
    return strcmp(stored, ANY_ARCH) == 0 && strcasestr(processor, "Intel") ? "intel" : stored;
}

/* A later setting wins: the calibration, the run's own, then the request's. */
static void set_models(struct values *values, const struct strings *requested)
{
    const struct summary *summary = results_summary(values->table->results);
    values->model_count = summary->model_count;
    values->models = must_alloc(summary->model_count, sizeof *values->models);
    values->constants = must_alloc(summary->model_count, sizeof *values->constants);
    values->doubted = must_alloc(summary->model_count, sizeof *values->doubted);
    for (size_t i = 0; i < summary->model_count; i++) {
        calibration_add_constants(summary->models[i].processor, &values->constants[i]);
        strings_split(&values->constants[i], summary->models[i].constants, ",");
        for (size_t k = 0; k < requested->count; k++)
            strings_add(&values->constants[i], requested->items[k]);
        doubts_add(summary->models[i].processor, summary->models[i].arch, &values->doubted[i]);
        values->models[i] =
            (struct model){arch_of(summary->models[i].arch, summary->models[i].processor),
                           &values->constants[i], &values->doubted[i]};
    }
}

/* A measure named X_error is the standard error of X. */
static void find_errors(struct values *values)
{
    const struct summary *summary = results_summary(values->table->results);
    values->errors = must_alloc(summary->declared_count, sizeof *values->errors);
    for (size_t i = 0; i < summary->declared_count; i++) {
        char *name = must_format("%s_error", summary->declared[i].name);
        values->errors[i] = summary_exact_measure(summary, name);
        free(name);
    }
    for (enum time_error which = 0; which < TIME_ERROR_NONE; which++)
        values->time_errors[which] = time_error_measure(summary, which);
    values->longest_call = summary_exact_measure(summary, "max_call_time");
}

struct values *values_create(const struct query_table *table, const struct query_row *whole,
                             const struct definitions *definitions, const struct strings *constants)
{
    struct values *values = must_alloc(1, sizeof *values);
    *values = (struct values){
        .table = table,
        .definitions = definitions,
        .job_rows = whole,
        .variants = must_alloc(table->column_count, sizeof(enum variants)),
        .mpi_sight = mpi_sight_of(results_summary(table->results)),
        .defined = must_alloc(definitions->events.count, sizeof(struct event_binding *)),
        .source = {values, source_has_model, source_event, source_measure, source_kind,
                   source_declared, source_region}};
    set_models(values, constants);
    find_errors(values);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct count_column *column = &table->columns[i];
        char *key = event_key(definitions, values->models[column->model].arch, column->event.name);
        strings_add(&values->column_keys, key);
        free(key);
    }
    values->evaluator =
        evaluator_create(definitions, values->models, values->model_count, &values->source, whole);
    return values;
}

void values_destroy(struct values *values)
{
    if (!values)
        return;
    for (size_t i = 0; i < values->binding_count; i++) {
        free(values->bindings[i]->name);
        free(values->bindings[i]->absence);
        free(values->bindings[i]->columns.items);
        free(values->bindings[i]);
    }
    for (size_t i = 0; i < values->model_count; i++) {
        strings_clear(&values->constants[i]);
        strings_clear(&values->doubted[i]);
    }
    evaluator_destroy(values->evaluator);
    strings_clear(&values->column_keys);
    free(values->bindings);
    free(values->defined);
    free(values->constants);
    free(values->doubted);
    free(values->errors);
    free(values->variants);
    free(values->models);
    free(values);
}

double values_constant(const struct values *values, const char *name)
{
    double number;
    return constant_find(&values->constants[0], name, &number) ? number : NAN;
}

static struct evaluator *evaluator_for(struct values *values, const struct query_row *row)
{
    if (row->serial != values->cached.serial) {
        values->cached = *row;
        evaluator_set_row(values->evaluator, &values->cached);
    }
    return values->evaluator;
}

struct value values_metric(struct values *values, const struct query_row *row,
                           const struct metric *metric)
{
    return evaluator_metric(evaluator_for(values, row), metric);
}

/* A doubtful number must not send anyone off to fix their code. */
bool values_is_flagged(struct values *values, const struct query_row *row,
                       const struct metric *metric)
{
    const struct value rule = evaluator_issue(evaluator_for(values, row), metric);
    if (rule.quality == QUALITY_UNAVAILABLE || rule.number == 0)
        return false;
    const struct value value = values_metric(values, row, metric);
    return value.quality != QUALITY_UNAVAILABLE &&
           !(value.note && strcmp(value.note, FAILED_ITS_CHECK) == 0) &&
           (value.note_kind < NOTE_DOUBT || value.number != 0);
}

double values_stake(struct values *values, const struct query_row *row, const struct metric *metric)
{
    return evaluator_stake(evaluator_for(values, row), metric);
}

bool values_hold(struct values *values, const struct query_row *row, const struct metric *metric,
                 const struct expr *condition)
{
    return evaluator_holds(evaluator_for(values, row), metric, condition);
}
