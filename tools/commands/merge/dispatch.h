/* Spreads the summing of parts over the crew. Rank 0 hands them out as ranks become free, sums
 * some itself meanwhile, and takes the results in order. */
#ifndef INST_TOOLS_COMMANDS_MERGE_DISPATCH_H
#define INST_TOOLS_COMMANDS_MERGE_DISPATCH_H

#include "tools/store/inputs.h"

struct dispatch;

/* For rank 0. */
struct dispatch *dispatch_create(struct inputs *inputs);
/* The summary of the next part, launch by launch; NULL if it cannot be read. */
struct summary *dispatch_next(struct dispatch *dispatch);
/* Also sends the other ranks home. */
void dispatch_destroy(struct dispatch *dispatch);

/* For the others: sums what rank 0 asks for, until it has no more. */
void dispatch_serve(void);

#endif
