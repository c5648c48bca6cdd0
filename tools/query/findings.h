/* What holds a launch back. Each metric's issue rule is tried on the job's rows, from the leaves
 * up. An issue is blamed on the innermost keys that explain it, and ranked by the time at stake. */
#ifndef INST_TOOLS_QUERY_FINDINGS_H
#define INST_TOOLS_QUERY_FINDINGS_H

#include "tools/query/query.h"

struct finding {
    const struct metric *metric;
    size_t key;
    struct value value;
    double stake; /* seconds; NaN where there are no times */
    char *evidence;
};

struct findings {
    struct finding *items; /* the most time at stake first */
    size_t count;
};

/* From the issue rules of the query's metrics and of the `findings` analysis. */
void findings_collect(struct query *query, struct findings *findings);
void findings_clear(struct findings *findings);

#endif
