/* Statements and files. */
#include "metrics/parser.h"

#include <stdlib.h>
#include <string.h>

static bool expect_equals(struct parser *parser)
{
    return lexer_sees(&parser->lexer, "=") ? parser_advance(parser)
                                           : parser_unexpected(parser, "'='");
}

static bool parse_variable(struct parser *parser, const char *name)
{
    struct expr *value = expect_equals(parser) ? parse_expression(parser) : NULL;
    if (!value)
        return false;
    *dict_place_text(&parser->variable_ids, name) = parser->variable_count;
    *APPEND(parser->variables, parser->variable_count) = value;
    strings_add(&parser->variable_names, name);
    return true;
}

static bool parse_attribute(struct parser *parser, const char *name, struct position at)
{
    struct assignment assignment = {.target = variable_value(parser, name, at)};
    if (!assignment.target || !parser_advance(parser))
        return false;
    if (parser->lexer.kind != TOKEN_NAME)
        return parser_unexpected(parser, "an attribute such as formula");
    char *attribute = must_strdup(parser->lexer.text.data);
    assignment.attribute = attribute;
    assignment.at = parser->lexer.at;
    bool ok = parser_advance(parser);
    if (ok && lexer_sees(&parser->lexer, "["))
        ok = (assignment.keys = parse_list(parser, "]")) != NULL;
    ok = ok && expect_equals(parser) && (assignment.value = parse_expression(parser)) != NULL &&
         assign(parser->definitions, &assignment, parser->error);
    free(attribute);
    return ok;
}

static bool parse_statement(struct parser *parser)
{
    const struct lexer *lexer = &parser->lexer;
    if (lexer->kind == TOKEN_STRING)
        return parser_advance(parser);
    if (lexer->kind != TOKEN_NAME)
        return parser_unexpected(parser, "a statement such as M = metric(\"Name\")");
    if (is_one_of(lexer->text.data, "import from def class for while if with print lambda"))
        return fail_at(
            parser->error, lexer->at,
            "definitions are never executed, so '%s' has no meaning; keep only assignments",
            lexer->text.data);
    const struct position at = lexer->at;
    char *name = must_strdup(lexer->text.data);
    const bool ok =
        parser_advance(parser) &&
        (lexer_sees(lexer, ".") ? parse_attribute(parser, name, at) : parse_variable(parser, name));
    free(name);
    return ok;
}

static void parser_finish(struct parser *parser)
{
    lexer_finish(&parser->lexer);
    dict_clear(&parser->variable_ids);
    strings_clear(&parser->variable_names);
    free(parser->variables);
}

bool definitions_load(struct definitions *definitions, const char *file, const char *text,
                      struct error *error)
{
    strings_add(&definitions->files, file);
    struct parser parser = {.definitions = definitions, .error = error};
    lexer_start(&parser.lexer, definitions->files.items[definitions->files.count - 1], text);
    bool ok = parser_advance(&parser);
    while (ok && parser.lexer.kind != TOKEN_END) {
        if (parser.lexer.kind == TOKEN_NEWLINE)
            ok = parser_advance(&parser);
        else
            ok = parse_statement(&parser) &&
                 (parser.lexer.kind == TOKEN_NEWLINE || parser.lexer.kind == TOKEN_END ||
                  parser_unexpected(&parser, "an operator or the end of the line"));
    }
    parser_finish(&parser);
    return ok;
}

bool definitions_load_stored(struct definitions *definitions, const char *label, const char *texts,
                             struct error *error)
{
    struct strings files = {0};
    strings_split(&files, texts, FILE_SEPARATOR);
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = definitions_load(definitions, label, files.items[i], error);
    strings_clear(&files);
    return ok;
}

bool formula_parses(const char *text, struct error *error)
{
    struct parser parser = {.definitions = must_alloc(1, sizeof *parser.definitions),
                            .error = error};
    lexer_start(&parser.lexer, "formula", text);
    const struct expr *expr = parser_advance(&parser) ? parse_expression(&parser) : NULL;
    const bool ok = expr &&
                    (parser.lexer.kind == TOKEN_END || parser_unexpected(&parser, "an operator")) &&
                    (expr->operation >= OP_NUMBER || fail(error, "it is not a number"));
    definitions_destroy(parser.definitions);
    parser_finish(&parser);
    return ok;
}
