/* The table of files in text: the costliest first, and then all of them together. */
#ifndef INST_TOOLS_VIEWS_FILE_LIST_H
#define INST_TOOLS_VIEWS_FILE_LIST_H

#include "tools/query/query.h"
#include "tools/views/format.h"

void print_files(const struct page *page, struct query *query);

#endif
