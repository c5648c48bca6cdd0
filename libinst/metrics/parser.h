/* Parses one definition file. Nothing in it is ever executed. */
#ifndef INST_METRICS_PARSER_H
#define INST_METRICS_PARSER_H

#include "metrics/definitions.h"
#include "metrics/lexer.h"

struct parser {
    struct definitions *definitions;
    struct lexer lexer;
    struct error *error;
    size_t nesting;
    struct dict variable_ids;
    struct strings variable_names;
    struct expr **variables;
    size_t variable_count;
};

/* Reads an expression, or NULL. */
struct expr *parse_expression(struct parser *parser);
/* Reads comma-separated expressions up to and including `closer`, as a list. */
struct expr *parse_list(struct parser *parser, const char *closer);
struct expr *variable_value(struct parser *parser, const char *name, struct position at);
bool parser_advance(struct parser *parser);
bool parser_unexpected(struct parser *parser, const char *expected);

/* One `target.attribute[keys] = value` statement; `keys` may be NULL. */
struct assignment {
    const struct expr *target, *keys, *value;
    const char *attribute;
    struct position at;
};
bool assign(struct definitions *definitions, const struct assignment *assignment,
            struct error *error);
/* Finds or adds the metric, analysis or architecture that a call names, and returns its index. */
size_t declare(struct definitions *definitions, const struct expr *call);

#endif
