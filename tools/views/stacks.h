/* Call stacks in text. All but the last take a query of the table of stacks. */
#ifndef INST_TOOLS_VIEWS_STACKS_H
#define INST_TOOLS_VIEWS_STACKS_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* Top-down, for each event. */
void print_stacks(const struct page *page, struct query *query);
/* The costliest functions with their callers, for the first event. */
void print_functions(const struct page *page, struct query *query);
/* A line for each path, as flame-graph tools read them. Time is in microseconds. */
void print_folded(const struct page *page, struct query *query);
/* For a query of regions; nothing if those explain the time. */
void print_call_paths(const struct page *page, const struct query *query, size_t most);

#endif
