/* Ties queries to metrics once every file is loaded. */
#include "metrics/definitions.h"

#include <stdlib.h>

enum visit { UNSEEN, OPEN, DONE };

/* A metric's formula and its issue rule are separate: a rule may well query its own metric. */
enum side { SIDE_FORMULA, SIDE_RULE, SIDE_COUNT };

struct linker {
    struct definitions *definitions;
    const char *arch;
    struct error *error;
    struct {
        enum visit visit;
        size_t depth;
    } (*states)[SIDE_COUNT];
};

static bool visit_metric(struct linker *linker, size_t index, enum side side, size_t above);

static bool too_deep(struct linker *linker, const struct expr *expr)
{
    return fail_at(linker->error, expr->at,
                   "metrics build on each other more than %d operations deep", MAX_FORMULA_DEPTH);
}

static bool visit_expr(struct linker *linker, size_t owner, enum side side, const struct expr *expr,
                       size_t above, size_t *deepest)
{
    size_t reach = above;
    if (above > MAX_FORMULA_DEPTH)
        return too_deep(linker, expr);
    if (expr->operation == OP_FORMULA && side == SIDE_FORMULA)
        return fail_at(linker->error, expr->at,
                       "formula() is the metric's own value; use it in issue_eval only");
    if (expr->operation == OP_QUERY || expr->operation == OP_FLAGGED ||
        expr->operation == OP_FORMULA) {
        const size_t index = expr->operation == OP_FORMULA ? owner : expr->index;
        const enum side used = expr->operation == OP_FLAGGED ? SIDE_RULE : SIDE_FORMULA;
        if (linker->states[index][used].visit == OPEN)
            return fail_at(linker->error, expr->at,
                           "cycle: '%s' depends on itself through '%s'; remove one of the queries",
                           linker->definitions->metrics[index].naming.id,
                           linker->definitions->metrics[owner].naming.id);
        if (!visit_metric(linker, index, used, above + 1))
            return false;
        reach += 1 + linker->states[index][used].depth;
        if (reach > MAX_FORMULA_DEPTH)
            return too_deep(linker, expr);
    }
    if (*deepest < reach)
        *deepest = reach;
    for (size_t i = 0; i < expr->count; i++)
        if (!visit_expr(linker, owner, side, expr->arguments[i], above + 1, deepest))
            return false;
    return true;
}

static bool visit_side(struct linker *linker, size_t index, enum side side, size_t above,
                       size_t *deepest)
{
    const struct metric *metric = &linker->definitions->metrics[index];
    const struct expr *exprs[2] = {
        arch_table_lookup(linker->definitions, &metric->issue_eval, linker->arch)};
    const size_t count = side == SIDE_RULE
                             ? exprs[0] != NULL
                             : metric_formulas(linker->definitions, metric, linker->arch, exprs);
    for (size_t i = 0; i < count; i++)
        if (!visit_expr(linker, index, side, exprs[i], above, deepest))
            return false;
    return true;
}

static bool visit_metric(struct linker *linker, size_t index, enum side side, size_t above)
{
    if (linker->states[index][side].visit == DONE)
        return true;
    size_t deepest = above;
    linker->states[index][side].visit = OPEN;
    if (!visit_side(linker, index, side, above, &deepest))
        return false;
    linker->states[index][side].visit = DONE;
    linker->states[index][side].depth = deepest - above;
    return true;
}

static bool resolve_queries(struct definitions *definitions, struct error *error)
{
    for (struct expr *expr = definitions->last_allocated; expr; expr = expr->allocated_before) {
        if (expr->operation != OP_QUERY && expr->operation != OP_FLAGGED)
            continue;
        const struct metric *metric = metric_find(definitions, expr->text, error);
        if (!metric)
            return fail_at(error, expr->at, "%s", error->text);
        expr->index = (size_t)(metric - definitions->metrics);
    }
    return true;
}

/* Metrics may build on each other one way on one processor, and the other way on the next. */
static bool check_arch(struct definitions *definitions, const char *arch, struct error *error)
{
    struct linker linker = {definitions, arch, error,
                            must_alloc(definitions->metric_count, sizeof *linker.states)};
    bool ok = true;
    for (size_t i = 0; ok && i < definitions->metric_count; i++) {
        const struct expr *stake =
            arch_table_lookup(definitions, &definitions->metrics[i].stake, arch);
        size_t deepest = 0;
        ok = visit_metric(&linker, i, SIDE_FORMULA, 0) && visit_metric(&linker, i, SIDE_RULE, 0) &&
             (!stake || visit_expr(&linker, i, SIDE_RULE, stake, 0, &deepest));
    }
    free(linker.states);
    return ok;
}

bool definitions_link(struct definitions *definitions, struct error *error)
{
    bool ok = resolve_queries(definitions, error);
    /* The tests check the shipped files, so that a job's start need not. */
    for (size_t i = 0; ok && definitions->files.count > definitions->shipped_files &&
                       i < definitions->architecture_count;
         i++)
        ok = check_arch(definitions, definitions->architectures[i].naming.id, error);
    return ok;
}
