/* What holds a launch back, and what a reader must know about how it went. */
#ifndef INST_TOOLS_QUERY_FINDINGS_H
#define INST_TOOLS_QUERY_FINDINGS_H

#include "tools/query/study.h"

struct finding {
    const struct metric *metric;
    size_t region;
    struct value value;
    double stake; /* seconds; NaN where there are no times */
    char *evidence;
};

struct findings {
    struct finding *items; /* the most time at stake first */
    size_t count;
};

/* From the issue rules of the study's metrics and of the `findings` analysis. */
void findings_collect(struct study *study, struct findings *findings);
void findings_clear(struct findings *findings);

/* Each adds sentences: why the result is partial; outliers and other remarks; the metrics and
 * events that have no value, by cause. */
void remarks_on_ending(const struct study *study, struct strings *remarks);
/* NULL unless threads that inst never saw did much work. The caller frees it. */
char *describe_unwatched(const struct study *study);
void remarks_on_run(const struct study *study, struct strings *remarks);
void remarks_on_values(struct study *study, struct strings *remarks);
/* "4 ranks, 16 threads on 2 nodes". The caller frees these. */
char *describe_size(const struct study *study);
char *describe_processors(const struct study *study);
/* The share of the threads' time that measuring took, or NaN. */
double measuring_cost(const struct study *study);

#endif
