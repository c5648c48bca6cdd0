/* A query of the table of stacks, seen from the bottom up: each function over all its paths. */
#ifndef INST_TOOLS_QUERY_STACK_FUNCTIONS_H
#define INST_TOOLS_QUERY_STACK_FUNCTIONS_H

#include "tools/query/query.h"

/* A function goes by the first of its paths. Its total counts a recursive call once. */
struct stack_function {
    size_t key;
    double self, total;
    struct stack_function *callers; /* each with the total that it called for, the largest first */
    size_t caller_count;
};

struct stack_functions {
    struct stack_function *items; /* the costliest first */
    size_t count;
};

double stack_self(struct query *query, size_t key, const struct quantity *event);
/* Unless they go `by_total`, those are left out that only call others. */
struct stack_functions stack_functions_of(struct query *query, const struct quantity *event,
                                          bool by_total);
void stack_functions_clear(struct stack_functions *functions);

#endif
