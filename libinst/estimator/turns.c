#include "estimator/turns.h"

#include <math.h>

void turn_sums_add(struct turn_sums *sums, double work, bool is_counted, double count)
{
    if (!is_counted) {
        sums->uncounted_work += work;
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
        const double residuals =
            sums->count_squares - 2 * rate * sums->cross + square(rate) * sums->work_squares;
        const double expansion = rest / sums->work;
        const double densest = fmax(rate, sums->heaviest_count / sums->heaviest_work);
        variance = (1 - coverage) * square(expansion) *
                       with_one_more(fmax(0, residuals) * small_sample_factor(sums->turns),
                                     sums->largest_residual) +
                   square(densest * sums->heaviest_uncounted);
    }
    /* Under a subset, `all` is itself an estimate, and `work` the better one. */
    const double per_work = (sums->heaviest_count + rate * rest) / all;
    return (struct estimate){per_work * work.count,
                             square(work.count / all) * variance + square(per_work) * work.variance,
                             coverage};
}
