/* A total, with how sure it is. */
#ifndef INST_ESTIMATOR_ESTIMATE_H
#define INST_ESTIMATOR_ESTIMATE_H

#include "support/base.h"

#include <math.h>

struct estimate {
    double count;    /* NaN if nothing is known */
    double variance; /* of the count */
    double coverage; /* the share of the work that was really counted */
};

static inline double square(double value)
{
    return value * value;
}

/* A variance that rests on few observations is itself unsure. This times it makes two standard
 * errors about as wide as Student's t interval of 95%. */
static inline double small_sample_factor(double observations)
{
    return square(1 + 2 / (observations - 1)) * observations / (observations - 1);
}

/* A skewed sample's variance is least just when it has missed its largest values. So the error is
 * widened by one more of the largest that it has, as Wilson's score interval does for a count. */
static inline double with_one_more(double variance, double largest)
{
    return square(sqrt(variance) + largest);
}

#endif
