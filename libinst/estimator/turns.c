#include "estimator/turns.h"

#include <math.h>

void turn_sums_add(struct turn_sums *sums, double work, bool is_counted, double count)
{
    if (!is_counted) {
        sums->uncounted_turns += work > 0;
        sums->uncounted_work += work;
        sums->uncounted_squares += work * work;
        sums->heaviest_uncounted = fmax(sums->heaviest_uncounted, work);
        return;
    }
    if (work > sums->heaviest_work) {
        const struct turn_sums before = *sums;
        sums->heaviest_work = work;
        sums->heaviest_count = count;
        work = before.heaviest_work;
        count = before.heaviest_count;
    }
    if (sums->work > 0)
        sums->largest_residual = fmax(sums->largest_residual,
                                      count - work * (sums->count + count) / (sums->work + work));
    sums->turns += work > 0;
    sums->work += work;
    sums->count += count;
    sums->work_squares += work * work;
    sums->cross += work * count;
    sums->count_squares += count * count;
}

static double residual_variance(const struct turn_sums *sums, double rate)
{
    const double residuals =
        sums->count_squares - 2 * rate * sums->cross + square(rate) * sums->work_squares;
    return with_one_more(fmax(0, residuals) * small_sample_factor(sums->turns),
                         fmax(sums->largest_residual, fmax(1, sums->count / sums->turns)));
}

static double unlike_work_variance(const struct turn_sums *sums, double expansion)
{
    if (sums->uncounted_turns == 0)
        return 0;
    const double unevenness =
        sums->uncounted_squares - square(sums->uncounted_work) / sums->uncounted_turns;
    /* A sample easily misses as many heavy turns as one of its own stands for, if there are any. */
    const double heaviest = sums->heaviest_uncounted;
    return with_one_more(fmax(0, unevenness),
                         fmin(expansion * heaviest, sums->uncounted_squares / heaviest));
}

struct estimate turns_total(const struct turn_sums *sums, struct estimate work)
{
    const double counted = sums->work + sums->heaviest_work, all = counted + sums->uncounted_work;
    if (!(counted > 0) || isnan(work.count))
        return (struct estimate){NAN, 0, 0};
    const double coverage = work.coverage * counted / all;
    const double rate = sums->turns > 0 ? sums->count / sums->work : sums->heaviest_count / counted;
    const double rest = all - sums->heaviest_work;
    /* Too few turns say nothing about the spread, so the error is then all that is made up. */
    double variance = square(rate * sums->uncounted_work);
    if (sums->turns > 1) {
        const double expansion = rest / sums->work;
        variance = (1 - coverage) * square(expansion) * residual_variance(sums, rate) +
                   square(fmax(rate, sums->heaviest_count / sums->heaviest_work)) *
                       unlike_work_variance(sums, expansion);
    }
    /* Under a subset, `all` is itself an estimate, and `work` the better one. */
    const double per_work = (sums->heaviest_count + rate * rest) / all;
    return (struct estimate){per_work * work.count,
                             square(work.count / all) * variance + square(per_work) * work.variance,
                             coverage};
}
