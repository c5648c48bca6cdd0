/* A finding's evidence: the sentences of its metric's `evidence`, with this run's numbers and
 * places for the names in braces. A sentence that has a name without a value is left out. */
#ifndef INST_TOOLS_QUERY_EVIDENCE_H
#define INST_TOOLS_QUERY_EVIDENCE_H

#include "tools/query/query.h"

/* The caller frees it. */
char *evidence_for(struct query *query, size_t key, const struct metric *metric, double stake);

#endif
