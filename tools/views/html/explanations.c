#include "tools/views/html/explanations.h"

#include <stdlib.h>
#include <string.h>

static bool is_zero(struct query *query, const struct query_row *row, const struct expr *leaf)
{
    struct quantity own;
    const struct quantity *quantity = NULL;
    if (leaf->operation == OP_QUERY) {
        own = quantity_of_metric(&query_definitions(query)->metrics[leaf->index]);
        quantity = &own;
    } else if (leaf->operation == OP_EVENT) {
        quantity = query_find_quantity(query, leaf->text);
    } else if (leaf->operation == OP_MEASURE &&
               quantity_of_any_measure(results_summary(query_results(query)), leaf->text, &own)) {
        quantity = &own;
    }
    return quantity && query_value(query, row, quantity).number == 0;
}

static bool lacks_divisor(const struct value *value)
{
    return value->note && strcmp(value->note, DIVISION_BY_ZERO) == 0;
}

static const char *zero_in_metric(struct query *query, const struct query_row *row,
                                  const struct metric *metric);

/* The name of the first event, measure or metric that is in a divisor and is zero, or NULL. */
static const char *zero_in(struct query *query, const struct query_row *row,
                           const struct expr *expr, bool is_divisor)
{
    const struct metric *metric =
        expr->operation == OP_QUERY ? &query_definitions(query)->metrics[expr->index] : NULL;
    if (is_divisor && is_zero(query, row, expr))
        return metric ? metric->naming.name : expr->text;
    if (metric) {
        const struct value value = query_metric(query, row, metric);
        return lacks_divisor(&value) ? zero_in_metric(query, row, metric) : NULL;
    }
    const char *name = NULL;
    for (size_t i = 0; !name && i < expr->count; i++)
        name = zero_in(query, expr->operation == OP_TOTAL ? query_rows(query) : row,
                       expr->arguments[i], is_divisor || (expr->operation == OP_DIVIDE && i > 0));
    return name;
}

static const char *zero_in_metric(struct query *query, const struct query_row *row,
                                  const struct metric *metric)
{
    const struct expr *formulas[2];
    const size_t count =
        metric_formulas(query_definitions(query), metric, query_arch(query), formulas);
    const char *name = NULL;
    for (size_t i = 0; !name && i < count; i++)
        name = zero_in(query, row, formulas[i], false);
    return name;
}

char *explain_value(struct query *query, const struct query_row *row,
                    const struct quantity *quantity, const struct value *value)
{
    if (lacks_divisor(value)) {
        const char *name = quantity->metric ? zero_in_metric(query, row, quantity->metric) : NULL;
        return name ? must_format("this is a ratio to “%s”, and there was none of that here", name)
                    : must_strdup("this is a ratio to something of which there was none here");
    }
    struct text note = {0};
    text_add(&note, value->note ? value->note : "");
    if (value->quality != QUALITY_UNAVAILABLE && value->coverage < 1)
        text_addf(&note, "%sit rests on about %.2g%% of the work", note.length ? "; " : "",
                  value->coverage < 0.99 ? 100 * value->coverage : 99);
    return text_take(&note);
}
