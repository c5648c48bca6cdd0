/* A summary's call stacks: the CPU time that was sampled in each frame, over all ranks and regions.
 */
#ifndef INST_TOOLS_STORE_STACK_SUMS_H
#define INST_TOOLS_STORE_STACK_SUMS_H

#include "tools/store/part.h"

struct stack_sums {
    struct regions frames; /* none if no stacks were sampled */
    double *times;         /* by frame, without its callees, in seconds */
};

/* Whether the table is one of format/stacks.h. */
bool table_has_stacks(const struct part_table *table);

void stack_sums_add_part(struct stack_sums *sums, const struct part *part, const bool *included);
/* Past a limit on frames, a new one's time goes to its caller. */
void stack_sums_add(struct stack_sums *into, const struct stack_sums *from);
void stack_sums_clear(struct stack_sums *sums);

#endif
