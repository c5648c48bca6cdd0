/* Counters take file descriptors, and must leave the program most of its own. */
#ifndef INST_COUNTERS_DESCRIPTORS_H
#define INST_COUNTERS_DESCRIPTORS_H

#include "support/base.h"

/* How many counters may hold: half of `ulimit -n`, or an eighth of a limit below 256. */
size_t descriptors_budget(void);
/* Reserves descriptors for one set. False if that would pass the budget. */
bool descriptors_take(size_t count);
void descriptors_return(size_t count);
/* Whether over half the budget is in use, so that idle sets should close. */
bool descriptors_are_scarce(void);

#endif
