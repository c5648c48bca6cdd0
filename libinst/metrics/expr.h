/* The syntax tree of the definition language. Nodes belong to their `struct definitions`. */
#ifndef INST_METRICS_EXPR_H
#define INST_METRICS_EXPR_H

#include "support/text.h"

enum {
    MAX_METRICS = 10000,
    MAX_ANALYSES = 1000,
    MAX_ARCHITECTURES = 200,
    MAX_NESTING = 100,         /* brackets within brackets */
    MAX_FORMULA_DEPTH = 600,   /* operations within operations, through variables and queries */
    MAX_FORMULA_SIZE = 100000, /* operations, with variables written out */
};

enum operation {
    /* Not numbers: these only appear in assignments. */
    OP_STRING,
    OP_LIST,
    OP_METRIC,
    OP_ANALYSIS,
    OP_ARCHITECTURE,
    /* Leaves. */
    OP_NUMBER,
    OP_EVENT,
    OP_QUERY,
    OP_FLAGGED,
    OP_FORMULA,
    OP_CONSTANT,
    OP_MEASURE,
    OP_KIND,
    OP_UNAVAILABLE,
    /* These decide which arguments are evaluated, or on what. */
    OP_TOTAL,
    OP_SUM_OF_REGIONS,
    OP_ESTIMATE,
    OP_IF_COUNTED,
    OP_FIRST_OF,
    OP_IF, /* condition, then, else */
    /* Arithmetic on all arguments. */
    OP_NEGATE,
    OP_NOT,
    OP_MATH,
    OP_MIN,
    OP_MAX,
    OP_MEAN,
    OP_SUM,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
};

struct position {
    const char *file;
    uint32_t line, column;
};

struct expr {
    enum operation operation;
    struct position at;
    double number;
    char *text;   /* a string, or the name or reason given to a function */
    size_t index; /* of the metric, analysis, architecture, event, measure or math function */
    struct expr **arguments;
    size_t count;
    size_t depth, size;
    struct expr *allocated_before;
};

struct function {
    const char *name;
    enum operation operation;
    bool takes_text;    /* as its last argument */
    size_t least, most; /* other arguments */
    double (*math)(double);
};
extern const struct function functions[];
extern const size_t function_count;

enum precedence {
    BINDS_IF,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_SIGN,
    BINDS_POWER,
    BINDS_ATOM,
};

struct infix {
    const char *symbol;
    enum operation operation;
    enum precedence precedence;
};
extern const struct infix infixes[];
extern const size_t infix_count;

/* Applies an arithmetic node to its first two operands; longer argument lists are folded. */
double expr_apply(const struct expr *expr, double left, double right);
/* The text of a sentence of evidence, which may be paired with a condition. NULL if it is none. */
const char *sentence_text(const struct expr *sentence);
/* Writes the expression as the language would take it. */
void expr_print(const struct expr *expr, struct text *out);
void print_quoted(const char *string, struct text *out);
bool fail_at(struct error *error, struct position at, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
