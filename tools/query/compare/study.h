/* All that a comparison shows: its scaling or its history, the gate's verdicts, and the conclusions
 * as sentences. */
#ifndef INST_TOOLS_QUERY_COMPARE_STUDY_H
#define INST_TOOLS_QUERY_COMPARE_STUDY_H

#include "tools/query/compare/gate.h"
#include "tools/query/compare/history.h"
#include "tools/query/compare/scaling.h"

enum { MOST_CONCLUSIONS = 5 };

struct study {
    const struct comparison *comparison;
    struct scaling *scaling; /* one of these two is NULL */
    struct history *history;
    struct gate gate;
    char *title, *method;
    struct strings conclusions; /* the weightiest first; there is at least one */
};

/* The comparison must be finished, and outlive the study. Fails as gate_judge() does. */
struct study *study_create(const struct comparison *comparison, struct error *error);
void study_destroy(struct study *study);

/* "2 ranks x 4 threads". The caller frees it. */
char *describe_run_size(const struct compared_run *run);

#endif
