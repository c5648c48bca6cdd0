/* Judges a comparison's last run against the earlier ones of its size, as predict_next() says.
 *
 * There is a verdict for each limit and each outermost region that the filter lets through. Time is
 * without MPI's start-up and end. An estimate must also have grown by more than its error. */
#ifndef INST_TOOLS_QUERY_COMPARE_GATE_H
#define INST_TOOLS_QUERY_COMPARE_GATE_H

#include "tools/query/compare/comparison.h"

/* The gate's outcome is the last of these that any verdict has. */
enum outcome { OUTCOME_PASSED, OUTCOME_REGRESSED, OUTCOME_UNCHECKED };

struct verdict {
    enum outcome outcome;
    size_t limit, region;
    double value, mean, ceiling; /* NaN if it is unchecked */
    size_t earlier;              /* the runs that it was judged against */
    char *text;                  /* what was done, in sentences */
};

struct gate {
    struct verdict *verdicts;
    size_t count;
    enum outcome outcome;
};

/* Fails if no run knows a limit's name. */
bool gate_judge(struct gate *gate, const struct comparison *comparison, struct error *error);
void gate_clear(struct gate *gate);

#endif
