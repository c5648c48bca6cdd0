/* Reports for a terminal. */
#ifndef INST_TOOLS_VIEWS_TEXT_H
#define INST_TOOLS_VIEWS_TEXT_H

#include "tools/query/groups.h"
#include "tools/views/format.h"

/* What ran where, what measuring cost, and how it ended if not well. */
void print_header(const struct page *page, struct study *study);
void print_findings(const struct page *page, struct study *study, size_t most);
void print_metric_tree(const struct page *page, struct study *study);
void print_notes(const struct page *page, struct study *study);

/* One launch gets its summary, about a screen long; several get a row each. */
bool print_job_summaries(struct inputs *inputs, const struct options *options, struct error *error);
/* Fails for a --sort that names nothing. */
bool print_report(const struct page *page, struct study *study, enum level level,
                  struct error *error);

#endif
