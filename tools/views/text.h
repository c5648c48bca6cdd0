/* The full report for a terminal: findings, a tree of regions for each group, and the metrics. */
#ifndef INST_TOOLS_VIEWS_TEXT_H
#define INST_TOOLS_VIEWS_TEXT_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* Fails if the page is to be sorted by a name that is unknown. */
bool print_report(const struct page *page, struct query *query, struct error *error);

#endif
