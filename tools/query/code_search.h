/* Finds a function among a launch's samples. It keys the table of samples by line or instruction,
 * and while the sites go by it notes which stretches of code belong to the function. */
#ifndef INST_TOOLS_QUERY_CODE_SEARCH_H
#define INST_TOOLS_QUERY_CODE_SEARCH_H

#include "tools/query/query.h"

/* A stretch of one source file, or one function's machine code. */
struct stretch {
    char *path, *build_id;
    uint64_t first, last;
    const char *problem; /* why the machine code cannot be read, or NULL */
};

struct code_search;

/* Takes its filter and quantities from `request`. Fails if no sample fell in the function. */
struct code_search *code_search_open(struct results *results, const struct query_request *request,
                                     const char *function, bool by_instruction,
                                     struct error *error);
void code_search_close(struct code_search *search);

/* What these return belongs to the search. */
struct query *code_search_query(const struct code_search *search);
const struct stretch *code_search_stretches(const struct code_search *search, size_t *count);
/* The row for a file's line or a module's offset; NULL if it has no samples. */
const struct query_row *code_search_row(const struct code_search *search, const char *path,
                                        uint64_t position);

#endif
