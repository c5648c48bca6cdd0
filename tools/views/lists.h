/* The tables in text whose rows are not regions: the costliest first, and then all together. */
#ifndef INST_TOOLS_VIEWS_LISTS_H
#define INST_TOOLS_VIEWS_LISTS_H

#include "tools/query/query.h"
#include "tools/views/format.h"

void print_files(const struct page *page, struct query *query);
void print_sites(const struct page *page, struct query *query);
void print_sizes(const struct page *page, struct query *query);
void print_peers(const struct page *page, struct query *query);
/* "MPI_Send, 1 to under 2 KiB". The caller frees it. */
char *size_label(const struct query *query, size_t key);

#endif
