#include "metrics/evaluator.h"

#include "metrics/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounding alone must not make a share suspect. */
#define SHARE_TOLERANCE 1e-6

struct memo {
    uint64_t stamp;
    struct value value;
};

/* One metric on one processor model. */
struct binding {
    bool ready, is_doubted;
    size_t formula_count;
    const struct expr *formulas[2], *rule, *stake;
    struct memo values[2], issues[2]; /* on the row, and on the whole run */
};

struct evaluator {
    const struct definitions *definitions;
    const struct model *models;
    size_t model_count;
    const struct row_source *source;
    const void *rows[2];
    uint64_t stamps[2];
    struct binding *bindings;
    struct strings notes;
    struct known_sum {
        const struct expr *expr;
        const struct metric *ruled;
        struct value value;
    } * sums;
    size_t sum_count;
};

struct scope {
    size_t model;
    bool whole;
    const struct metric *ruled; /* set in an issue rule, which sees values pooled over models */
};

struct evaluator *evaluator_create(const struct definitions *definitions,
                                   const struct model *models, size_t model_count,
                                   const struct row_source *source, const void *whole)
{
    struct evaluator *evaluator = must_alloc(1, sizeof *evaluator);
    *evaluator = (struct evaluator){
        .definitions = definitions,
        .models = models,
        .model_count = model_count,
        .source = source,
        .rows = {whole, whole},
        .stamps = {1, 1},
        .bindings = must_alloc(definitions->metric_count * model_count, sizeof(struct binding))};
    return evaluator;
}

void evaluator_destroy(struct evaluator *evaluator)
{
    if (!evaluator)
        return;
    strings_clear(&evaluator->notes);
    free(evaluator->bindings);
    free(evaluator->sums);
    free(evaluator);
}

void evaluator_set_row(struct evaluator *evaluator, const void *row)
{
    evaluator->rows[0] = row;
    evaluator->stamps[0]++;
}

static struct binding *bind(struct evaluator *evaluator, const struct metric *metric, size_t model)
{
    const struct definitions *definitions = evaluator->definitions;
    struct binding *binding =
        &evaluator
             ->bindings[(size_t)(metric - definitions->metrics) * evaluator->model_count + model];
    if (!binding->ready) {
        const char *arch = evaluator->models[model].arch;
        binding->formula_count = metric_formulas(definitions, metric, arch, binding->formulas);
        binding->rule = arch_table_lookup(definitions, &metric->issue_eval, arch);
        binding->stake = arch_table_lookup(definitions, &metric->stake, arch);
        const struct strings *doubted = evaluator->models[model].doubted;
        binding->is_doubted = doubted && strings_find(doubted, metric->naming.id) != NO_INDEX;
        binding->ready = true;
    }
    return binding;
}

static struct value evaluate(struct evaluator *evaluator, const struct expr *expr,
                             struct scope scope);

static struct value first_available(struct evaluator *evaluator,
                                    const struct expr *const *alternatives, size_t count,
                                    struct scope scope)
{
    struct value best = value_unavailable(NOTE_NONE, "it has no formula for this processor");
    for (size_t i = 0; i < count; i++) {
        const struct value value = evaluate(evaluator, alternatives[i], scope);
        if (value.quality != QUALITY_UNAVAILABLE)
            return value;
        /* Nobody asked for those events, so their absence explains nothing. */
        if (alternatives[i]->operation != OP_IF_COUNTED || count == 1)
            value_note(&best, value.note_kind, value.note);
    }
    return best;
}

static struct value metric_on_model(struct evaluator *evaluator, const struct metric *metric,
                                    struct scope scope)
{
    struct binding *binding = bind(evaluator, metric, scope.model);
    struct memo *memo = &binding->values[scope.whole];
    scope.ruled = NULL;
    if (memo->stamp == evaluator->stamps[scope.whole])
        return memo->value;
    struct value value =
        first_available(evaluator, binding->formulas, binding->formula_count, scope);
    if (binding->is_doubted && value.quality != QUALITY_UNAVAILABLE) {
        value.quality = value.quality == QUALITY_EXACT ? QUALITY_ESTIMATED : value.quality;
        value_note(&value, NOTE_CAUSE, FAILED_ITS_CHECK);
    }
    *memo = (struct memo){evaluator->stamps[scope.whole], value};
    return value;
}

static size_t next_model(const struct evaluator *evaluator, bool whole, size_t from)
{
    const struct row_source *source = evaluator->source;
    while (from < evaluator->model_count &&
           !source->has_model(source->context, evaluator->rows[whole], from))
        from++;
    return from;
}

static size_t first_model(const struct evaluator *evaluator, bool whole)
{
    return next_model(evaluator, whole, 0) % evaluator->model_count;
}

/* The metric, or without one the expression, over every processor model in the row. */
static struct value pooled(struct evaluator *evaluator, const struct metric *metric,
                           const struct expr *expr, struct scope scope)
{
    struct value result = {0};
    const size_t first = first_model(evaluator, scope.whole);
    for (scope.model = first; scope.model < evaluator->model_count;
         scope.model = next_model(evaluator, scope.whole, scope.model + 1)) {
        const struct value value =
            metric ? metric_on_model(evaluator, metric, scope) : evaluate(evaluator, expr, scope);
        result = scope.model == first ? value : value_pool(result, value);
    }
    result.additive = false;
    return result;
}

static struct value issue(struct evaluator *evaluator, const struct metric *metric, bool whole)
{
    const struct scope scope = {first_model(evaluator, whole), whole, metric};
    struct binding *binding = bind(evaluator, metric, scope.model);
    struct memo *memo = &binding->issues[whole];
    if (memo->stamp != evaluator->stamps[whole])
        *memo = (struct memo){evaluator->stamps[whole],
                              binding->rule ? evaluate(evaluator, binding->rule, scope)
                                            : value_unavailable(NOTE_NONE, NULL)};
    return memo->value;
}

/* A region without a value adds nothing. */
static struct value sum_of_regions(struct evaluator *evaluator, const struct expr *expr,
                                   struct scope scope)
{
    for (size_t i = 0; i < evaluator->sum_count; i++)
        if (evaluator->sums[i].expr == expr && evaluator->sums[i].ruled == scope.ruled)
            return evaluator->sums[i].value;
    const struct row_source *source = evaluator->source;
    const void *own = evaluator->rows[0], *row;
    struct value sum = value_exact(0);
    scope.whole = false;
    for (size_t i = 0; (row = source->region(source->context, i)); i++) {
        evaluator_set_row(evaluator, row);
        const struct value value = pooled(evaluator, NULL, expr, scope);
        if (value.quality != QUALITY_UNAVAILABLE)
            sum = value_apply(&(struct expr){.operation = OP_ADD}, sum, value);
    }
    evaluator_set_row(evaluator, own);
    *APPEND(evaluator->sums, evaluator->sum_count) = (struct known_sum){expr, scope.ruled, sum};
    return sum;
}

static struct value constant(struct evaluator *evaluator, const struct expr *expr, size_t model)
{
    double number;
    if (constant_find(evaluator->models[model].constants, expr->text, &number))
        return value_exact(number);
    char *note = must_format(
        "it needs the constant %s: give --set %s=VALUE%s", expr->text, expr->text,
        strcmp(expr->text, "peak_bandwidth") == 0 ? ", or run inst doctor --calibrate" : "");
    const size_t kept = strings_add_once(&evaluator->notes, note);
    free(note);
    return value_unavailable(NOTE_REMARK, evaluator->notes.items[kept]);
}

static struct value arithmetic(struct evaluator *evaluator, const struct expr *expr,
                               struct scope scope)
{
    struct value result = evaluate(evaluator, expr->arguments[0], scope);
    if (expr->operation <= OP_MATH)
        return value_apply(expr, result, value_exact(0));
    const bool decided = result.quality != QUALITY_UNAVAILABLE &&
                         expr->operation == (result.number != 0 ? OP_OR : OP_AND);
    for (size_t i = 1; i < expr->count; i++)
        result = value_apply(expr, result,
                             decided ? result : evaluate(evaluator, expr->arguments[i], scope));
    if (expr->operation == OP_MEAN) {
        result.number /= (double)expr->count;
        result.error /= (double)expr->count;
    }
    return result;
}

static struct value evaluate(struct evaluator *evaluator, const struct expr *expr,
                             struct scope scope)
{
    const struct row_source *source = evaluator->source;
    const struct metric *metrics = evaluator->definitions->metrics;
    const void *row = evaluator->rows[scope.whole];
    struct value value;
    switch (expr->operation) {
    case OP_NUMBER:
        return value_exact(expr->number);
    case OP_EVENT:
        value = source->event(source->context, row, scope.model, expr->index);
        value.additive = true;
        return value;
    case OP_QUERY:
        return scope.ruled ? pooled(evaluator, &metrics[expr->index], NULL, scope)
                           : metric_on_model(evaluator, &metrics[expr->index], scope);
    case OP_FORMULA:
        return pooled(evaluator, scope.ruled, expr, scope);
    case OP_FLAGGED:
        value = issue(evaluator, &metrics[expr->index], scope.whole);
        return value_exact(value.quality == QUALITY_UNAVAILABLE || value.number != 0);
    case OP_CONSTANT:
        return constant(evaluator, expr, scope.model);
    case OP_MEASURE:
        return expr->index == MEASURE_DECLARED
                   ? source->declared_measure(source->context, row, expr->text)
                   : source->measure(source->context, row, (enum measure)expr->index);
    case OP_KIND:
        return value_exact(strcmp(source->kind(source->context, row), expr->text) == 0);
    case OP_UNAVAILABLE:
        return value_unavailable(NOTE_CAUSE, expr->text);
    case OP_TOTAL:
        scope.whole = true;
        return pooled(evaluator, NULL, expr->arguments[0], scope);
    case OP_SUM_OF_REGIONS:
        return sum_of_regions(evaluator, expr->arguments[0], scope);
    case OP_ESTIMATE:
        value = evaluate(evaluator, expr->arguments[0], scope);
        if (value.quality == QUALITY_EXACT)
            value.quality = QUALITY_ESTIMATED;
        if (value.quality != QUALITY_UNAVAILABLE)
            value_note(&value, NOTE_REMARK, expr->text);
        return value;
    case OP_IF_COUNTED:
        return evaluate(evaluator, expr->arguments[0], scope);
    case OP_FIRST_OF:
        return first_available(evaluator, (const struct expr *const *)expr->arguments, expr->count,
                               scope);
    case OP_IF:
        value = evaluate(evaluator, expr->arguments[0], scope);
        return value.quality == QUALITY_UNAVAILABLE
                   ? value
                   : evaluate(evaluator, expr->arguments[value.number != 0 ? 1 : 2], scope);
    default:
        return arithmetic(evaluator, expr, scope);
    }
}

struct value evaluator_metric(struct evaluator *evaluator, const struct metric *metric)
{
    struct value value = pooled(evaluator, metric, NULL, (struct scope){0});
    const bool is_share = metric->unit && strcmp(metric->unit, "fraction") == 0;
    if (is_share && (value.number < -SHARE_TOLERANCE || value.number > 1 + SHARE_TOLERANCE)) {
        value_note(&value, NOTE_CAUSE,
                   "suspect: a share outside 0 to 1, so its events do not count here what the "
                   "formula assumes");
        if (value.quality == QUALITY_EXACT)
            value.quality = QUALITY_ESTIMATED;
    }
    return value;
}

struct value evaluator_issue(struct evaluator *evaluator, const struct metric *metric)
{
    return issue(evaluator, metric, false);
}

bool evaluator_holds(struct evaluator *evaluator, const struct metric *metric,
                     const struct expr *condition)
{
    const struct value value = evaluate(
        evaluator, condition, (struct scope){first_model(evaluator, false), false, metric});
    return value.quality != QUALITY_UNAVAILABLE && value.number != 0;
}

static bool reads_events(const struct evaluator *evaluator, const struct expr *expr, size_t model)
{
    bool found = expr->operation == OP_EVENT;
    if (expr->operation == OP_QUERY) {
        const struct definitions *definitions = evaluator->definitions;
        const struct expr *formula = arch_table_lookup(
            definitions, &definitions->metrics[expr->index].formula, evaluator->models[model].arch);
        found = formula && reads_events(evaluator, formula, model);
    }
    for (size_t i = 0; !found && i < expr->count; i++)
        found = reads_events(evaluator, expr->arguments[i], model);
    return found;
}

/* What a ratio of events is about is the time on a CPU. */
static double time_at_issue(struct evaluator *evaluator, const struct metric *metric, size_t model)
{
    const struct row_source *source = evaluator->source;
    const struct binding *binding = bind(evaluator, metric, model);
    struct error ignored;
    if (strcmp(source->kind(source->context, evaluator->rows[0]), "mpi") == 0)
        return source->measure(source->context, evaluator->rows[0], MEASURE_TIME).number;
    if (metric->unit && strcmp(metric->unit, "events") != 0 && binding->formula_count &&
        reads_events(evaluator, binding->formulas[0], model))
        return evaluator_metric(evaluator,
                                metric_find(evaluator->definitions, "Busy Time", &ignored))
            .number;
    return source->measure(source->context, evaluator->rows[0], MEASURE_MAX_WORK_TIME).number;
}

double evaluator_stake(struct evaluator *evaluator, const struct metric *metric)
{
    const struct scope scope = {first_model(evaluator, false), false, metric};
    const struct expr *stake = bind(evaluator, metric, scope.model)->stake;
    if (stake)
        return evaluate(evaluator, stake, scope).number;
    /* Without a rule of its own: the share of the row's work that the metric names, or a tenth.
     * An MPI call does no work, so there it is the call's time. */
    const double work = time_at_issue(evaluator, metric, scope.model);
    const bool is_share = metric->unit && is_one_of(metric->unit, "fraction cycles/cycle");
    return work * (is_share ? fmin(1, evaluator_metric(evaluator, metric).number) : 0.1);
}
