#include "metrics/value.h"

#include <math.h>

struct value value_exact(double number)
{
    return (struct value){.number = number, .coverage = 1};
}

struct value value_unavailable(enum note_kind kind, const char *note)
{
    return (struct value){
        .number = NAN, .quality = QUALITY_UNAVAILABLE, .note_kind = kind, .note = note};
}

void value_note(struct value *value, enum note_kind kind, const char *note)
{
    if (kind > value->note_kind) {
        value->note_kind = kind;
        value->note = note;
    }
}

const char *quality_name(enum quality quality)
{
    static const char *const names[] = {"exact", "estimated", "partial", "unavailable"};
    return names[quality];
}

/* The quality of anything computed from both. */
static struct value weaker(struct value left, struct value right)
{
    if ((left.quality == QUALITY_UNAVAILABLE) != (right.quality == QUALITY_UNAVAILABLE))
        return left.quality == QUALITY_UNAVAILABLE ? left : right;
    value_note(&left, right.note_kind, right.note);
    left.quality = left.quality > right.quality ? left.quality : right.quality;
    left.coverage = fmin(left.coverage, right.coverage);
    return left;
}

/* How far the result moves when the operands do, by `left_step` and `right_step`: the larger of
 * both directions, so that a kink as in min() or abs(), or the edge of a domain, hides nothing. */
static double sensitivity(const struct expr *expr, double left, double right, double left_step,
                          double right_step)
{
    const double result = expr_apply(expr, left, right);
    return fmax(fabs(expr_apply(expr, left + left_step, right + right_step) - result),
                fabs(expr_apply(expr, left - left_step, right - right_step) - result));
}

/* The delta method, for independent operands: error^2 = (df/da error_a)^2 + (df/db error_b)^2.
 * Differences stand in for the derivatives. That is exact for + - and *, but not for a divisor. */
static double propagated_error(const struct expr *expr, const struct value *left,
                               const struct value *right, double result)
{
    if (isnan(left->error) || isnan(right->error))
        return NAN;
    if (left->error == 0 && right->error == 0)
        return 0;
    /* A quotient grows faster than that as its divisor falls by two errors. */
    if (expr->operation == OP_DIVIDE)
        return hypot(left->error, result * right->error) /
               fmax(fabs(right->number) - 2 * right->error, fabs(right->number) / 10);
    return hypot(sensitivity(expr, left->number, right->number, left->error, 0),
                 sensitivity(expr, left->number, right->number, 0, right->error));
}

struct value value_apply(const struct expr *expr, struct value left, struct value right)
{
    struct value result = weaker(left, right);
    if (result.quality == QUALITY_UNAVAILABLE)
        return result;
    result.number = expr_apply(expr, left.number, right.number);
    const bool divides = expr->operation == OP_DIVIDE || expr->operation == OP_REMAINDER;
    if (divides && right.number == 0)
        return value_unavailable(NOTE_CAUSE,
                                 right.note_kind == NOTE_DOUBT ? right.note : DIVISION_BY_ZERO);
    if (!isfinite(result.number))
        return value_unavailable(NOTE_CAUSE, "the formula has no finite value here");
    result.error = propagated_error(expr, &left, &right, result.number);
    const bool makes_ratio = divides && right.additive;
    result.additive = !makes_ratio && (left.additive || right.additive);
    result.weight = makes_ratio ? fabs(right.number) : left.weight > 0 ? left.weight : right.weight;
    return result;
}

struct value value_pool(struct value first, struct value second)
{
    struct value result = weaker(first, second);
    if (result.quality == QUALITY_UNAVAILABLE)
        return result;
    double share = 1, other = 1;
    if (!first.additive) {
        result.weight = first.weight + second.weight;
        share = result.weight > 0 ? first.weight / result.weight : 0.5;
        other = 1 - share;
    }
    result.number = share * first.number + other * second.number;
    result.error = hypot(share * first.error, other * second.error);
    return result;
}
