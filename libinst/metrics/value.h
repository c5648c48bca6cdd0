/* Arithmetic on values, for the evaluator. */
#ifndef INST_METRICS_VALUE_H
#define INST_METRICS_VALUE_H

#include "metrics/evaluator.h"

/* Applies an arithmetic node. For one with a single operand, `right` is an exact 0. */
struct value value_apply(const struct expr *expr, struct value left, struct value right);
/* Joins one formula's values on two processor models, as the ratio of sums. */
struct value value_pool(struct value first, struct value second);

#endif
