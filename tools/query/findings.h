/* What holds a launch back. Each metric's issue rule is tried on the job's rows, from the leaves
 * up, and is blamed on the innermost keys that explain it. All of those make one finding.
 *
 * The rules take from each symptom what its causes explain. What they leave is ranked by the time
 * at stake, and in that order the findings claim their seconds, until a region has none left. */
#ifndef INST_TOOLS_QUERY_FINDINGS_H
#define INST_TOOLS_QUERY_FINDINGS_H

#include "tools/query/query.h"

struct finding {
    const struct metric *metric;
    struct blame {
        size_t key;
        struct value value;
        double stake;
    } * blames; /* at least one; the most at stake first */
    size_t blame_count;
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
