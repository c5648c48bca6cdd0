/* The table of call stacks. Its keys are call paths, each of which includes its callees. Those of
 * the table of stack tops are functions, without their callees. The notes of both say how
 * much was truncated or not sampled. A breakdown gets the clock's `self` and its `variance`. */
#ifndef INST_TOOLS_QUERY_STACK_TABLE_H
#define INST_TOOLS_QUERY_STACK_TABLE_H

#include "tools/query/table.h"

/* Both fail to open if no stacks were sampled. */
extern const struct table_type table_of_stacks, table_of_stack_tops;

/* The same request, put to one of the two. Unless it names a quantity, it gets CPU Time. */
struct query_request request_for_stacks(const struct query_request *request,
                                        const struct table_type *table);

#endif
