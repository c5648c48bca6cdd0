/* The opening of a text report: where the time went, then memory and files. */
#ifndef INST_TOOLS_VIEWS_RESOURCES_H
#define INST_TOOLS_VIEWS_RESOURCES_H

#include "tools/query/query.h"
#include "tools/views/format.h"

void print_resources(const struct page *page, struct query *query);
/* The same in one sentence, for a node's, rank's or thread's row of the program. */
void print_resources_briefly(const struct page *page, struct query *query,
                             const struct query_row *row);

#endif
