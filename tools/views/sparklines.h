/* The time axis in text: a line of small bars for each quantity, from zero to its largest. */
#ifndef INST_TOOLS_VIEWS_SPARKLINES_H
#define INST_TOOLS_VIEWS_SPARKLINES_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* All of a query of intervals. */
void print_intervals(const struct page *page, struct query *intervals);
/* The main lines, for a query of regions; nothing if the run is very short or has very many ranks.
 */
void print_course(const struct page *page, struct query *regions);

#endif
