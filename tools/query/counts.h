/* What a counted event comes to in a region's tally, with its quality and the reason for any doubt.
 *
 * A thread that lacks the event, because it was counting other groups, is taken to have had it at
 * the rate of those that have it, for the time that it worked. */
#ifndef INST_TOOLS_QUERY_COUNTS_H
#define INST_TOOLS_QUERY_COUNTS_H

#include "metrics/evaluator.h"
#include "tools/store/summary.h"

/* Whether this makes the value an estimate is for one who knows the other events to say. */
#define MAY_NOT_COUNT                                                                              \
    "an event stayed 0 through the whole run: this machine may not really count it, or the wrong " \
    "process was measured; see inst doctor"

/* A tally, and what it is of. */
struct counted_row {
    const struct summary *summary;
    const struct tally *tally;
    size_t whole_nodes; /* that it covers for the whole run, or 0 */
};

/* The note lasts as long as the summary. */
struct value count_value(const struct counted_row *row, size_t column);
/* Takes a child's count out of its parent's. `all` and `child_all` weigh all threads of each. */
void count_subtract(struct count_sum *parent, double all, struct count_sum child, double child_all);

#endif
