/* The tables of sampled call stacks, which are BY(REGION) | BY(STACK). The clock's is `stacks`, and
 * other events have `stacks_1` and so on. A row has what was sampled in a frame itself. */
#ifndef INST_FORMAT_STACKS_H
#define INST_FORMAT_STACKS_H

#define STACK_TABLE "stacks"

enum stack_column {
    STACK_WEIGHT, /* it is named for the event */
    STACK_SAMPLES,
    STACK_SQUARES, /* of the samples' weights: the variance of their sum, for Poisson sampling */
    STACK_COLUMNS,
};

#endif
