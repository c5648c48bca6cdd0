/* Counters take file descriptors, and must leave the program most of its own. */
#ifndef INST_COUNTERS_ALLOWANCE_H
#define INST_COUNTERS_ALLOWANCE_H

#include "support/base.h"

/* How many counters may hold: the numbers between `ulimit -n` and the hard limit, and half of the
 * program's own, or an eighth if it has fewer than 256. */
size_t allowance_size(void);
/* A plain thread stops at an eighth in any case: its program may have hundreds, and never expected
 * them to take descriptors. */
extern THREAD_LOCAL bool allowance_is_modest HIDDEN;
/* Reserves descriptors for one set. False if that would pass the allowance. */
bool allowance_take(size_t count);
void allowance_return(size_t count);
/* Whether over half the allowance is in use, so that idle sets should close. */
bool allowance_is_scarce(void);

#endif
