#include "metrics/selection.h"

#include "metrics/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool index_set_has(const struct index_set *set, size_t item)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i] == item)
            return true;
    return false;
}

void index_set_add(struct index_set *set, size_t item)
{
    if (!index_set_has(set, item))
        *APPEND(set->items, set->count) = item;
}

static void index_set_join(struct index_set *set, const struct index_set *other)
{
    for (size_t i = 0; i < other->count; i++)
        index_set_add(set, other->items[i]);
}

static void need_clear(struct need *need)
{
    free(need->events.items);
    free(need->missing.items);
}

static void need_join(struct need *need, const struct need *other)
{
    index_set_join(&need->events, &other->events);
    index_set_join(&need->missing, &other->missing);
    need->met &= other->met;
    if (!need->reason)
        need->reason = other->reason;
}

struct selection *selection_create(const struct definitions *definitions, const char *arch,
                                   const struct strings *constants, event_probe probe,
                                   void *context)
{
    struct selection *selection = must_alloc(1, sizeof *selection);
    *selection = (struct selection){
        definitions, arch_id(definitions, arch),
        constants,   probe,
        context,     .needs = must_alloc(definitions->metric_count, sizeof(struct need))};
    return selection;
}

void selection_destroy(struct selection *selection)
{
    if (!selection)
        return;
    for (size_t i = 0; i < selection->count; i++) {
        free(selection->candidates[i].name);
        free(selection->candidates[i].respelled);
    }
    for (size_t i = 0; i < selection->definitions->metric_count; i++)
        need_clear(&selection->needs[i]);
    for (size_t i = 0; i < selection->bundle_count; i++)
        free(selection->bundles[i].events.items);
    free(selection->candidates);
    free(selection->needs);
    free(selection->bundles);
    dict_clear(&selection->keys);
    strings_clear(&selection->samples);
    free(selection);
}

size_t selection_event(struct selection *selection, const char *name)
{
    char *respelled = event_respell(selection->definitions, selection->arch, name);
    char *key = respelled_key(respelled);
    size_t *position = dict_place_text(&selection->keys, key);
    free(key);
    if (*position != NO_INDEX) {
        free(respelled);
        return *position;
    }
    *position = selection->count;
    const enum countable countable = selection->probe(selection->context, respelled);
    *APPEND(selection->candidates, selection->count) =
        (struct candidate){must_strdup(name), respelled, countable, false};
    return selection->count - 1;
}

/* The value of an expression of numbers and constants alone, or NaN. */
static double fold(const struct selection *selection, const struct expr *expr)
{
    double value = NAN;
    if (expr->operation == OP_NUMBER)
        return expr->number;
    if (expr->operation == OP_CONSTANT)
        return constant_find(selection->constants, expr->text, &value) ? value : NAN;
    if (expr->operation < OP_NEGATE || expr->count > 2 || expr->operation == OP_MEAN)
        return NAN;
    const double left = fold(selection, expr->arguments[0]);
    const double right = expr->count == 2 ? fold(selection, expr->arguments[1]) : 0;
    if (isnan(left) || isnan(right))
        return NAN;
    return expr->count == 2 || expr->operation <= OP_MATH ? expr_apply(expr, left, right) : left;
}

static bool has_node_wide(const struct selection *selection, const struct need *need)
{
    for (size_t i = 0; i < need->events.count; i++)
        if (selection->candidates[need->events.items[i]].countable == COUNTABLE_NODE_WIDE)
            return true;
    return false;
}

static void collect(struct selection *selection, const struct expr *expr, struct need *need);

/* Takes the first alternative that can be counted. Node-wide events say nothing about regions, so
 * after those it takes the next as well. With none, the first or the last explains. What is only
 * used if it was counted anyway is passed over. */
static void collect_first(struct selection *selection, const struct expr *const *alternatives,
                          size_t count, bool last_explains, struct need *need)
{
    struct need failed = {0};
    bool found = false, complete = false, is_first = true;
    for (size_t i = 0; i < count && !complete; i++) {
        if (alternatives[i]->operation == OP_IF_COUNTED && !selection->is_recorded)
            continue;
        struct need trial = {.met = true};
        collect(selection, alternatives[i], &trial);
        if (trial.met) {
            need_join(need, &trial);
            found = true;
            complete = !has_node_wide(selection, &trial);
        } else if (is_first || last_explains) {
            const struct need earlier = failed;
            failed = trial;
            trial = earlier;
        }
        need_clear(&trial);
        is_first = false;
    }
    if (!found && !is_first)
        need_join(need, &failed);
    need_clear(&failed);
}

static void collect(struct selection *selection, const struct expr *expr, struct need *need)
{
    switch (expr->operation) {
    case OP_EVENT: {
        const size_t event = selection_event(selection, expr->text);
        const bool countable = selection->candidates[event].countable != COUNTABLE_NOT;
        index_set_add(countable ? &need->events : &need->missing, event);
        need->met &= countable;
        return;
    }
    case OP_QUERY:
        need_join(need, selection_need(selection, &selection->definitions->metrics[expr->index]));
        return;
    case OP_UNAVAILABLE:
        need_join(need, &(struct need){.reason = expr->text});
        return;
    case OP_IF_COUNTED:
        if (!selection->is_recorded)
            return;
        break;
    case OP_FIRST_OF:
        collect_first(selection, (const struct expr *const *)expr->arguments, expr->count, true,
                      need);
        return;
    case OP_IF: {
        const double condition = fold(selection, expr->arguments[0]);
        if (isnan(condition))
            break;
        collect(selection, expr->arguments[condition != 0 ? 1 : 2], need);
        return;
    }
    default:
        break;
    }
    for (size_t i = 0; i < expr->count; i++)
        collect(selection, expr->arguments[i], need);
}

const struct need *selection_need(struct selection *selection, const struct metric *metric)
{
    struct need *need = &selection->needs[metric - selection->definitions->metrics];
    if (need->known)
        return need;
    const struct expr *formulas[2];
    const size_t count = metric_formulas(selection->definitions, metric, selection->arch, formulas);
    *need = (struct need){.known = true, .met = count > 0};
    if (count)
        collect_first(selection, formulas, count, false, need);
    else
        need->reason = "it has no formula for this processor";
    return need;
}

static void choose_need(struct selection *selection, const struct need *need, uint32_t depth)
{
    const struct index_set *set = need->met ? &need->events : &need->missing;
    for (size_t i = 0; i < set->count; i++)
        selection->candidates[set->items[i]].chosen = true;
    if (!need->met || set->count < 2)
        return;
    struct bundle *bundle = APPEND(selection->bundles, selection->bundle_count);
    bundle->depth = depth;
    index_set_join(&bundle->events, set);
}

static void choose_metric(struct selection *selection, const struct view_line *line)
{
    const struct need *need = selection_need(selection, line->metric);
    if (line->tags & (need->met ? TAG_SAMPLED : TAG_OPTIONAL))
        return;
    choose_need(selection, need, line->depth);
    const struct expr *rule =
        arch_table_lookup(selection->definitions, &line->metric->issue_eval, selection->arch);
    struct need for_rule = {.met = true};
    if (rule && need->met)
        collect(selection, rule, &for_rule);
    if (for_rule.met)
        choose_need(selection, &for_rule, line->depth);
    need_clear(&for_rule);
}

static void choose_listed(struct selection *selection, const struct arch_table *table, bool sampled)
{
    for (const char *arch = selection->arch; arch;
         arch = arch_parent(selection->definitions, arch)) {
        for (size_t i = 0; i < table->count; i++) {
            const struct expr *list = table->entries[i].expr;
            for (size_t k = 0; strcmp(table->entries[i].arch, arch) == 0 && k < list->count; k++) {
                struct need need = {.met = true};
                collect(selection, list->arguments[k], &need);
                if (!sampled)
                    choose_need(selection, &need, 0);
                for (size_t e = 0; sampled && need.met && e < need.events.count; e++)
                    strings_add_once(&selection->samples,
                                     selection->candidates[need.events.items[e]].name);
                need_clear(&need);
            }
        }
    }
}

void selection_choose(struct selection *selection, const struct request *request,
                      const struct view *view)
{
    for (size_t i = 0; i < request->events.count; i++) {
        const size_t event = selection_event(selection, request->events.items[i]);
        selection->candidates[event].chosen = true;
    }
    for (size_t i = 0; i < view->analysis_count; i++) {
        choose_listed(selection, &view->analyses[i]->always_collect, false);
        choose_listed(selection, &view->analyses[i]->always_sample, true);
    }
    for (size_t i = 0; i < view->count; i++)
        if (view->lines[i].metric && !(view->lines[i].tags & TAG_WITHOUT_PMU))
            choose_metric(selection, &view->lines[i]);
    for (size_t i = 0; i < selection->count; i++)
        if (selection->candidates[i].chosen &&
            selection->candidates[i].countable == COUNTABLE_HARDWARE)
            return;
    for (size_t i = 0; i < view->count; i++)
        if (view->lines[i].metric && (view->lines[i].tags & TAG_WITHOUT_PMU))
            choose_metric(selection, &view->lines[i]);
}

size_t selection_clock(struct selection *selection)
{
    struct error ignored;
    const struct metric *clock = metric_find(selection->definitions, "Clockticks", &ignored);
    const struct need *need = clock ? selection_need(selection, clock) : NULL;
    const bool usable = need && need->met && need->events.count == 1 &&
                        selection->candidates[need->events.items[0]].chosen;
    return usable ? need->events.items[0] : NO_INDEX;
}
