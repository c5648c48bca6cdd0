/* The sections of text that the summary and the full report share. */
#ifndef INST_TOOLS_VIEWS_SECTIONS_H
#define INST_TOOLS_VIEWS_SECTIONS_H

#include "tools/query/findings.h"
#include "tools/views/format.h"

/* What ran where, what measuring cost, and how it ended if not well. */
void print_header(const struct page *page, const struct results *results);
void print_findings(const struct page *page, const struct query *query,
                    const struct findings *findings, size_t most);
void print_metric_tree(const struct page *page, struct query *query);
void print_notes(const struct page *page, struct query *query);

#endif
