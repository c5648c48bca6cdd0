/* The opening of a text report: where the time went, then memory and files. */
#ifndef INST_TOOLS_VIEWS_RESOURCES_H
#define INST_TOOLS_VIEWS_RESOURCES_H

#include "tools/query/query.h"
#include "tools/views/format.h"

void print_resources(const struct page *page, struct query *query);

#endif
