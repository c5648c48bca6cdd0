#include "tools/query/stack_functions.h"

#include <stdlib.h>

double stack_self(struct query *query, size_t key, const struct quantity *event)
{
    struct query_row self;
    return query_self_row(query, query_rows(query), key, &self)
               ? query_value(query, &self, event).number
               : 0;
}

static int by_total_cost(const void *left, const void *right)
{
    const struct stack_function *a = left, *b = right;
    return a->total != b->total ? ORDER_BY(b->total, a->total) : ORDER_BY(a->key, b->key);
}

static int by_own_cost(const void *left, const void *right)
{
    const struct stack_function *a = left, *b = right;
    return a->self != b->self ? ORDER_BY(b->self, a->self) : by_total_cost(left, right);
}

static void add_caller(struct stack_function *function, size_t key, double total)
{
    size_t at = 0;
    while (at < function->caller_count && function->callers[at].key != key)
        at++;
    if (at == function->caller_count)
        APPEND(function->callers, function->caller_count)->key = key;
    function->callers[at].total += total;
}

struct stack_functions stack_functions_of(struct query *query, const struct quantity *event,
                                          bool by_total)
{
    const struct regions *keys = query_keys(query);
    struct stack_functions functions = {must_alloc(keys->count, sizeof *functions.items), 0};
    size_t *positions = must_alloc(keys->count, sizeof *positions);
    struct dict index = {0};
    for (size_t key = 1; key < keys->count; key++) {
        size_t *position = dict_place_text(&index, keys->items[key].name);
        if (*position == NO_INDEX)
            functions.items[ *position = functions.count++].key = key;
        struct stack_function *function = &functions.items[positions[key] = *position];
        const int32_t caller = keys->items[key].parent;
        int32_t above = caller;
        while (above > 0 && positions[above] != positions[key])
            above = keys->items[above].parent;
        const double total =
            above > 0 ? 0 : query_value(query, &query_rows(query)[key], event).number;
        function->self += stack_self(query, key, event);
        function->total += total;
        if (caller > 0 && total > 0)
            add_caller(function, functions.items[positions[caller]].key, total);
    }
    for (struct stack_function *at = functions.items; at < functions.items + functions.count; at++)
        if (at->caller_count)
            qsort(at->callers, at->caller_count, sizeof *at->callers, by_total_cost);
    qsort(functions.items, functions.count, sizeof *functions.items,
          by_total ? by_total_cost : by_own_cost);
    while (!by_total && functions.count && !(functions.items[functions.count - 1].self > 0))
        free(functions.items[--functions.count].callers);
    dict_clear(&index);
    free(positions);
    return functions;
}

void stack_functions_clear(struct stack_functions *functions)
{
    for (size_t i = 0; i < functions->count; i++)
        free(functions->items[i].callers);
    free(functions->items);
}
