/* A query of samples as text: a table for each event, and one of the metrics. */
#ifndef INST_TOOLS_VIEWS_SAMPLED_H
#define INST_TOOLS_VIEWS_SAMPLED_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* The keys but the program's, largest first by the quantity `sort`, or else by the first event. The
 * caller frees the array. */
size_t *sampled_order(struct query *query, const char *sort, size_t *count);
void print_samples(const struct page *page, struct query *query, size_t top, bool in_full);
/* What the samples leave out. */
void print_coverage(const struct page *page, const struct query *query);

#endif
