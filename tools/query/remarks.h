/* What a reader must know about how a launch went, as sentences. Ranks that share a remark are
 * named together, and each kind is capped, so that the list stays short at any number of ranks. */
#ifndef INST_TOOLS_QUERY_REMARKS_H
#define INST_TOOLS_QUERY_REMARKS_H

#include "tools/query/query.h"

/* Each adds to `remarks`. This one says how the launch ended, if not well, and what is missing. */
void remarks_on_ending(const struct results *results, struct strings *remarks);
/* The same, without the regions that threads were in. */
void remarks_on_exits(const struct results *results, struct strings *remarks);
/* The table's own notes. */
void remarks_on_table(const struct query *query, struct strings *remarks);
/* Those, outliers, and what the ranks noted while they ran. */
void remarks_on_run(const struct query *query, struct strings *remarks);
/* The requested metrics and events that have no value or a doubtful one, by cause. */
void remarks_on_values(struct query *query, struct strings *remarks);
/* What the table's counts leave out. A remark on one event starts with its name. */
void remarks_on_coverage(const struct query *query, struct strings *remarks);

/* "4 ranks, 16 threads on 2 nodes". The caller frees these. */
char *describe_size(const struct results *results);
char *describe_processors(const struct results *results);
/* The share of the threads' time that measuring took, or NaN. */
double measuring_cost(const struct results *results);

#endif
