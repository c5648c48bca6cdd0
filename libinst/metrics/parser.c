/* Expressions. */
#include "metrics/parser.h"

#include "metrics/measures.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

static struct expr *parse_binding(struct parser *parser, uint32_t least);

bool parser_advance(struct parser *parser)
{
    return lexer_advance(&parser->lexer, parser->error);
}

bool parser_unexpected(struct parser *parser, const char *expected)
{
    const struct lexer *lexer = &parser->lexer;
    if (lexer->kind == TOKEN_END || lexer->kind == TOKEN_NEWLINE)
        return fail_at(parser->error, lexer->at, "expected %s before the end of the %s", expected,
                       lexer->kind == TOKEN_END ? "file" : "line");
    return fail_at(parser->error, lexer->at, "expected %s, not '%.60s'", expected,
                   lexer->text.data);
}

static struct expr *create(struct parser *parser, enum operation operation, struct position at)
{
    struct expr *expr = must_alloc(1, sizeof *expr);
    *expr = (struct expr){.operation = operation,
                          .at = at,
                          .depth = 1,
                          .size = 1,
                          .allocated_before = parser->definitions->last_allocated};
    parser->definitions->last_allocated = expr;
    return expr;
}

static bool add_argument(struct parser *parser, struct expr *expr, struct expr *argument)
{
    if (!argument)
        return false;
    if (expr->operation != OP_LIST && argument->operation < OP_NUMBER)
        return fail_at(parser->error, expr->at,
                       "only numbers can be computed with; use event(\"NAME\") or query(\"NAME\")");
    *APPEND(expr->arguments, expr->count) = argument;
    expr->size += argument->size;
    if (expr->depth <= argument->depth)
        expr->depth = argument->depth + 1;
    if (expr->depth > MAX_FORMULA_DEPTH || expr->size > MAX_FORMULA_SIZE)
        return fail_at(parser->error, expr->at,
                       "this expression is too large; the limits are %d operations, %d deep",
                       MAX_FORMULA_SIZE, MAX_FORMULA_DEPTH);
    return true;
}

static struct expr *combine(struct parser *parser, enum operation operation, struct position at,
                            struct expr *left, struct expr *right)
{
    struct expr *expr = create(parser, operation, at);
    const bool lists = left && right && left->operation == OP_LIST && right->operation == OP_LIST;
    if (operation == OP_ADD && lists) {
        expr->operation = OP_LIST;
        for (size_t i = 0; i < left->count + right->count; i++)
            if (!add_argument(parser, expr,
                              i < left->count ? left->arguments[i]
                                              : right->arguments[i - left->count]))
                return NULL;
        return expr;
    }
    return right && add_argument(parser, expr, left) && add_argument(parser, expr, right) ? expr
                                                                                          : NULL;
}

struct expr *variable_value(struct parser *parser, const char *name, struct position at)
{
    const size_t found = dict_find_text(&parser->variable_ids, name);
    if (found != NO_INDEX)
        return parser->variables[found];
    fail_at(parser->error, at, "'%.60s' is not defined", name);
    const size_t plain = strlen(parser->error->text);
    suggest_names(parser->error, name, &parser->variable_names);
    if (strlen(parser->error->text) == plain)
        fail(parser->error, "%s; assign it first, or write event(\"%.60s\") or query(\"%.60s\")",
             parser->error->text, name, name);
    return NULL;
}

/* Like Python, `(x)` is x and `(x,)` is a list. */
static struct expr *parse_items(struct parser *parser, const char *closer, bool *saw_comma)
{
    struct expr *list = create(parser, OP_LIST, parser->lexer.at);
    if (!parser_advance(parser))
        return NULL;
    while (!lexer_sees(&parser->lexer, closer)) {
        if (!add_argument(parser, list, parse_expression(parser)))
            return NULL;
        if (lexer_sees(&parser->lexer, closer))
            break;
        if (!lexer_sees(&parser->lexer, ",")) {
            char *expected = must_format("',' or the '%s' that closes line %u, column %u", closer,
                                         list->at.line, list->at.column);
            parser_unexpected(parser, expected);
            free(expected);
            return NULL;
        }
        *saw_comma = true;
        if (!parser_advance(parser))
            return NULL;
    }
    return parser_advance(parser) ? list : NULL;
}

struct expr *parse_list(struct parser *parser, const char *closer)
{
    bool saw_comma;
    return parse_items(parser, closer, &saw_comma);
}

/* Shipped definitions may name any measure, which makes it known to the user's. */
static bool bind_measure(struct parser *parser, struct expr *call)
{
    struct strings *declared = &parser->definitions->declared_measures;
    if (!call->text)
        call->text = must_strdup("time");
    call->index = measure_find(call->text);
    if (call->index != NO_INDEX)
        return true;
    call->index = MEASURE_DECLARED;
    if (parser->definitions->shipped_files == SIZE_MAX)
        strings_add_once(declared, call->text);
    for (size_t i = 0; i < declared->count; i++)
        if (names_match(declared->items[i], call->text))
            return true;
    struct strings known = {0};
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        strings_add(&known, measures[i].name);
    for (size_t i = 0; i < declared->count; i++)
        strings_add(&known, declared->items[i]);
    fail_at(parser->error, call->at, "unknown measure '%.60s'", call->text);
    suggest_names(parser->error, call->text, &known);
    strings_clear(&known);
    return false;
}

static bool bind_name(struct parser *parser, struct expr *call)
{
    struct definitions *definitions = parser->definitions;
    if (call->operation == OP_EVENT) {
        size_t *id = dict_place_text(&definitions->event_ids, call->text);
        if (*id == NO_INDEX) {
            *id = definitions->events.count;
            strings_add(&definitions->events, call->text);
        }
        call->index = *id;
    } else if (call->operation == OP_MEASURE) {
        return bind_measure(parser, call);
    } else if (call->operation == OP_KIND) {
        if (!is_one_of(call->text, "program user omp mpi function module line"))
            return fail_at(parser->error, call->at,
                           "unknown kind; use program, user, omp, mpi, function, module or line");
    } else if (call->operation < OP_NUMBER) {
        call->index = declare(definitions, call);
        if (definitions->metric_count > MAX_METRICS || definitions->analysis_count > MAX_ANALYSES ||
            definitions->architecture_count > MAX_ARCHITECTURES)
            return fail_at(
                parser->error, call->at,
                "too many definitions; the limits are %d metrics, %d analyses and %d architectures",
                MAX_METRICS, MAX_ANALYSES, MAX_ARCHITECTURES);
    }
    return true;
}

static const struct function *function_named(struct parser *parser, const char *name,
                                             struct position at)
{
    for (size_t i = 0; i < function_count; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    struct strings known = {0};
    for (size_t i = 0; i < function_count; i++)
        strings_add(&known, functions[i].name);
    fail_at(parser->error, at, "unknown function '%.60s'", name);
    suggest_names(parser->error, name, &known);
    strings_clear(&known);
    return NULL;
}

static struct expr *parse_call(struct parser *parser, const char *name, struct position at)
{
    const struct function *function = function_named(parser, name, at);
    struct expr *given = function ? parse_list(parser, ")") : NULL;
    if (!given)
        return NULL;
    struct expr *call = create(parser, function->operation, at);
    call->index = (size_t)(function - functions);
    size_t count = given->count;
    if (function->takes_text) {
        const struct expr *last = count ? given->arguments[--count] : NULL;
        if (!last || last->operation != OP_STRING || !last->text[0]) {
            fail_at(parser->error, at, "%s() needs text in quotes, as in %s(%s\"...\")", name, name,
                    function->least ? "x, " : "");
            return NULL;
        }
        call->text = must_strdup(last->text);
    }
    if (count < function->least || count > function->most) {
        fail_at(parser->error, at, "too %s arguments; %s() takes %s%zu",
                count < function->least ? "few" : "many", name,
                function->most == SIZE_MAX ? "at least " : "",
                (function->most == SIZE_MAX ? function->least : function->most) +
                    function->takes_text);
        return NULL;
    }
    if (function->operation == OP_LIST)
        return count ? given->arguments[0] : given;
    for (size_t i = 0; i < count; i++)
        if (!add_argument(parser, call, given->arguments[i]))
            return NULL;
    return bind_name(parser, call) ? call : NULL;
}

static struct expr *parse_name(struct parser *parser)
{
    const struct position at = parser->lexer.at;
    char *name = must_strdup(parser->lexer.text.data);
    struct expr *expr = NULL;
    if (!parser_advance(parser)) {
        expr = NULL;
    } else if (lexer_sees(&parser->lexer, "(")) {
        expr = parse_call(parser, name, at);
    } else if (is_one_of(name, "True False")) {
        expr = create(parser, OP_NUMBER, at);
        expr->number = name[0] == 'T';
    } else {
        expr = variable_value(parser, name, at);
    }
    free(name);
    return expr;
}

static struct expr *parse_atom(struct parser *parser)
{
    const struct lexer *lexer = &parser->lexer;
    if (lexer->kind == TOKEN_NAME)
        return parse_name(parser);
    if (lexer->kind == TOKEN_NUMBER) {
        struct expr *expr = create(parser, OP_NUMBER, lexer->at);
        expr->number = lexer->number;
        return parser_advance(parser) ? expr : NULL;
    }
    if (lexer->kind == TOKEN_STRING) {
        struct expr *expr = create(parser, OP_STRING, lexer->at);
        struct text joined = {0};
        bool ok = true;
        while (ok && lexer->kind == TOKEN_STRING) {
            text_add(&joined, lexer->text.data);
            ok = parser_advance(parser);
        }
        expr->text = text_take(&joined);
        return ok ? expr : NULL;
    }
    if (lexer_sees(lexer, "[") || lexer_sees(lexer, "{"))
        return parse_list(parser, lexer_sees(lexer, "[") ? "]" : "}");
    if (!lexer_sees(lexer, "(")) {
        parser_unexpected(parser, "a number, a name or '('");
        return NULL;
    }
    bool saw_comma = false;
    struct expr *list = parse_items(parser, ")", &saw_comma);
    return list && list->count == 1 && !saw_comma ? list->arguments[0] : list;
}

static struct expr *parse_prefixed(struct parser *parser)
{
    const struct lexer *lexer = &parser->lexer;
    const bool is_not = lexer_sees(lexer, "not"), is_plus = lexer_sees(lexer, "+");
    if (!is_not && !is_plus && !lexer_sees(lexer, "-"))
        return parse_atom(parser);
    struct expr *expr = create(parser, is_not ? OP_NOT : OP_NEGATE, lexer->at);
    struct expr *operand =
        parser_advance(parser) ? parse_binding(parser, is_not ? BINDS_NOT : BINDS_SIGN) : NULL;
    if (!add_argument(parser, expr, operand))
        return NULL;
    return is_plus ? operand : expr;
}

static const struct infix *infix_ahead(const struct parser *parser)
{
    for (size_t i = 0; i < infix_count; i++)
        if (lexer_sees(&parser->lexer, infixes[i].symbol))
            return &infixes[i];
    return NULL;
}

static struct expr *parse_conditional(struct parser *parser, struct expr *chosen)
{
    struct expr *expr = create(parser, OP_IF, parser->lexer.at);
    if (!parser_advance(parser) || !add_argument(parser, expr, parse_binding(parser, BINDS_OR)) ||
        !add_argument(parser, expr, chosen))
        return NULL;
    if (!lexer_sees(&parser->lexer, "else")) {
        parser_unexpected(parser, "'else', as in x if c else y");
        return NULL;
    }
    return parser_advance(parser) && add_argument(parser, expr, parse_expression(parser)) ? expr
                                                                                          : NULL;
}

static struct expr *parse_binding(struct parser *parser, uint32_t least)
{
    /* A level of brackets takes up to three levels here, as in `1 + 2 * (`. */
    if (parser->lexer.open_brackets > MAX_NESTING || parser->nesting > 4 * (size_t)MAX_NESTING) {
        fail_at(parser->error, parser->lexer.at,
                "nested more than %d deep; name the inner parts first", MAX_NESTING);
        return NULL;
    }
    parser->nesting++;
    struct expr *left = parse_prefixed(parser), *compared = NULL;
    for (const struct infix *infix;
         left && (infix = infix_ahead(parser)) && infix->precedence >= least;) {
        const struct position at = parser->lexer.at;
        const uint32_t tighter =
            infix->precedence == BINDS_POWER ? BINDS_SIGN : infix->precedence + 1;
        struct expr *right = parser_advance(parser) ? parse_binding(parser, tighter) : NULL;
        const bool compares = infix->precedence == BINDS_COMPARISON;
        /* a < b < c means a < b and b < c. */
        left = compares && compared
                   ? combine(parser, OP_AND, at, left,
                             combine(parser, infix->operation, at, compared, right))
                   : combine(parser, infix->operation, at, left, right);
        compared = compares ? right : NULL;
    }
    if (left && least == BINDS_IF && lexer_sees(&parser->lexer, "if"))
        left = parse_conditional(parser, left);
    parser->nesting--;
    return left;
}

struct expr *parse_expression(struct parser *parser)
{
    return parse_binding(parser, BINDS_IF);
}
