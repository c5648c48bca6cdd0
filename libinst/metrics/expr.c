#include "metrics/expr.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

const struct function functions[] = {
    {"metric", OP_METRIC, true, 0, 0, NULL},
    {"analysis", OP_ANALYSIS, true, 0, 0, NULL},
    {"architecture", OP_ARCHITECTURE, true, 0, 0, NULL},
    {"set", OP_LIST, false, 0, 1, NULL},
    {"event", OP_EVENT, true, 0, 0, NULL},
    {"query", OP_QUERY, true, 0, 0, NULL},
    {"flagged", OP_FLAGGED, true, 0, 0, NULL},
    {"formula", OP_FORMULA, false, 0, 0, NULL},
    {"constant", OP_CONSTANT, true, 0, 0, NULL},
    {"measure", OP_MEASURE, true, 0, 0, NULL},
    {"elapsed", OP_MEASURE, false, 0, 0, NULL},
    {"kind", OP_KIND, true, 0, 0, NULL},
    {"unavailable", OP_UNAVAILABLE, true, 0, 0, NULL},
    {"total", OP_TOTAL, false, 1, 1, NULL},
    {"sum_of_regions", OP_SUM_OF_REGIONS, false, 1, 1, NULL},
    {"estimate", OP_ESTIMATE, true, 1, 1, NULL},
    {"if_counted", OP_IF_COUNTED, false, 1, 1, NULL},
    {"first_of", OP_FIRST_OF, false, 1, SIZE_MAX, NULL},
    {"min", OP_MIN, false, 1, SIZE_MAX, NULL},
    {"max", OP_MAX, false, 1, SIZE_MAX, NULL},
    {"sum", OP_SUM, false, 1, SIZE_MAX, NULL},
    {"mean", OP_MEAN, false, 1, SIZE_MAX, NULL},
    {"avg", OP_MEAN, false, 1, SIZE_MAX, NULL},
    {"abs", OP_MATH, false, 1, 1, fabs},
    {"floor", OP_MATH, false, 1, 1, floor},
    {"ceil", OP_MATH, false, 1, 1, ceil},
    {"sqrt", OP_MATH, false, 1, 1, sqrt},
    {"cbrt", OP_MATH, false, 1, 1, cbrt},
    {"exp", OP_MATH, false, 1, 1, exp},
    {"log", OP_MATH, false, 1, 1, log},
    {"sin", OP_MATH, false, 1, 1, sin},
    {"cos", OP_MATH, false, 1, 1, cos},
    {"tan", OP_MATH, false, 1, 1, tan},
    {"asin", OP_MATH, false, 1, 1, asin},
    {"acos", OP_MATH, false, 1, 1, acos},
    {"atan", OP_MATH, false, 1, 1, atan},
};
const size_t function_count = COUNT_OF(functions);

/* `&` and `|` bind like `and` and `or`, as in Intel's thresholds and unlike Python. */
const struct infix infixes[] = {
    {"or", OP_OR, BINDS_OR},
    {"|", OP_OR, BINDS_OR},
    {"||", OP_OR, BINDS_OR},
    {"and", OP_AND, BINDS_AND},
    {"&", OP_AND, BINDS_AND},
    {"&&", OP_AND, BINDS_AND},
    {"<", OP_LESS, BINDS_COMPARISON},
    {"<=", OP_LESS_EQUAL, BINDS_COMPARISON},
    {">", OP_GREATER, BINDS_COMPARISON},
    {">=", OP_GREATER_EQUAL, BINDS_COMPARISON},
    {"==", OP_EQUAL, BINDS_COMPARISON},
    {"!=", OP_UNEQUAL, BINDS_COMPARISON},
    {"+", OP_ADD, BINDS_SUM},
    {"-", OP_SUBTRACT, BINDS_SUM},
    {"*", OP_MULTIPLY, BINDS_PRODUCT},
    {"/", OP_DIVIDE, BINDS_PRODUCT},
    {"%", OP_REMAINDER, BINDS_PRODUCT},
    {"**", OP_POWER, BINDS_POWER},
    {"^", OP_POWER, BINDS_POWER},
};
const size_t infix_count = COUNT_OF(infixes);

double expr_apply(const struct expr *expr, double left, double right)
{
    switch (expr->operation) {
    case OP_NEGATE:
        return -left;
    case OP_NOT:
        return left == 0;
    case OP_MATH:
        return functions[expr->index].math(left);
    case OP_MIN:
        return fmin(left, right);
    case OP_MAX:
        return fmax(left, right);
    case OP_MEAN:
    case OP_SUM:
    case OP_ADD:
        return left + right;
    case OP_SUBTRACT:
        return left - right;
    case OP_MULTIPLY:
        return left * right;
    case OP_DIVIDE:
        return right != 0 ? left / right : NAN;
    case OP_REMAINDER:
        return right != 0 ? left - right * floor(left / right) : NAN;
    case OP_POWER:
        return pow(left, right);
    case OP_LESS:
        return left < right;
    case OP_LESS_EQUAL:
        return left <= right;
    case OP_GREATER:
        return left > right;
    case OP_GREATER_EQUAL:
        return left >= right;
    case OP_EQUAL:
        return left == right;
    case OP_UNEQUAL:
        return left != right;
    case OP_AND:
        return left != 0 && right != 0;
    case OP_OR:
        return left != 0 || right != 0;
    default:
        return NAN;
    }
}

void print_quoted(const char *string, struct text *out)
{
    text_add(out, "\"");
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            text_add(out, "\\");
        text_add_bytes(out, (unsigned char)*string < ' ' ? " " : string, 1);
    }
    text_add(out, "\"");
}

static const struct infix *infix_of(const struct expr *expr)
{
    for (size_t i = 0; i < infix_count; i++)
        if (infixes[i].operation == expr->operation)
            return &infixes[i];
    return NULL;
}

static uint32_t precedence_of(const struct expr *expr)
{
    const struct infix *infix = infix_of(expr);
    return infix                          ? infix->precedence
           : expr->operation == OP_IF     ? BINDS_IF
           : expr->operation == OP_NOT    ? BINDS_NOT
           : expr->operation == OP_NEGATE ? BINDS_SIGN
                                          : BINDS_ATOM;
}

static void print_operand(const struct expr *expr, uint32_t least, struct text *out)
{
    const bool bracketed = precedence_of(expr) < least;
    text_add(out, bracketed ? "(" : "");
    expr_print(expr, out);
    text_add(out, bracketed ? ")" : "");
}

static void print_call(const struct expr *expr, struct text *out)
{
    size_t at = expr->operation == OP_MATH ? expr->index : 0;
    while (at + 1 < function_count && functions[at].operation != expr->operation)
        at++;
    text_addf(out, "%s(", functions[at].name);
    for (size_t i = 0; i < expr->count; i++) {
        expr_print(expr->arguments[i], out);
        text_add(out, i + 1 < expr->count || expr->text ? ", " : "");
    }
    if (expr->text)
        print_quoted(expr->text, out);
    text_add(out, ")");
}

void expr_print(const struct expr *expr, struct text *out)
{
    const struct infix *infix = infix_of(expr);
    const uint32_t own = precedence_of(expr);
    if (expr->operation == OP_NUMBER) {
        text_addf(out, "%.15g", expr->number);
    } else if (infix) {
        print_operand(expr->arguments[0], own + (own == BINDS_POWER || own == BINDS_COMPARISON),
                      out);
        text_addf(out, " %s ", infix->symbol);
        print_operand(expr->arguments[1], own + 1, out);
    } else if (expr->operation == OP_IF) {
        print_operand(expr->arguments[1], BINDS_OR, out);
        text_add(out, " if ");
        print_operand(expr->arguments[0], BINDS_OR, out);
        text_add(out, " else ");
        expr_print(expr->arguments[2], out);
    } else if (own != BINDS_ATOM) {
        text_add(out, expr->operation == OP_NOT ? "not " : "-");
        print_operand(expr->arguments[0], own, out);
    } else {
        print_call(expr, out);
    }
}

bool fail_at(struct error *error, struct position at, const char *format, ...)
{
    char message[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return fail(error, "%s:%u:%u: %s", at.file, at.line, at.column, message);
}

const char *sentence_text(const struct expr *sentence)
{
    if (sentence->operation == OP_LIST && sentence->count == 2 &&
        sentence->arguments[0]->operation >= OP_NUMBER)
        sentence = sentence->arguments[1];
    return sentence->operation == OP_STRING ? sentence->text : NULL;
}
