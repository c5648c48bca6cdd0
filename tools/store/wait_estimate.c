#include "tools/store/wait_estimate.h"

#include "format/calls.h"

#include <math.h>

/* Any machine may take this long over a message, and none that is fit for MPI takes longer than
 * that. In seconds, and bytes per second. */
#define QUICK_LATENCY 1e-6
#define QUICK_BANDWIDTH 10e9
#define SLOW_LATENCY 100e-6
#define SLOW_BANDWIDTH 100e6
#define OVER_BEST 1.5
/* A transfer that follows a wait starts cold, and its extra time passes for waiting. */
#define COLD_START 0.03

void match_sample_add(struct match_sample *sample, double duration, double wait, double chance)
{
    sample->count++;
    if (chance >= 1) {
        sample->sure_time += duration;
        sample->sure_wait += wait;
        return;
    }
    const double weight = (1 - chance) / (chance * chance);
    sample->drawn++;
    sample->time += duration / chance;
    sample->wait += wait / chance;
    sample->time_time += weight * duration * duration;
    sample->time_wait += weight * duration * wait;
    sample->wait_wait += weight * wait * wait;
}

/* The ratio estimator: r = sum(w / p) / sum(d / p), with the variance sum((1 - p) (w - r d)^2 /
 * p^2) over the square of that divisor. A few draws may miss a kind of call altogether, so the
 * error also has the rest over 2 k + 2, for k draws. */
struct wait_estimate wait_of_matches(const struct match_sample *sample, double time)
{
    const double rest = fmax(0, time - sample->sure_time);
    const double ratio = sample->time > 0        ? sample->wait / sample->time
                         : sample->sure_time > 0 ? sample->sure_wait / sample->sure_time
                                                 : 0;
    const double variance =
        sample->wait_wait - 2 * ratio * sample->time_wait + ratio * ratio * sample->time_time;
    const double sampling = sample->time > 0 ? rest * sqrt(fmax(0, variance)) / sample->time : 0;
    const double wait = fmin(time, sample->sure_wait + ratio * rest);
    return (struct wait_estimate){
        wait, hypot(hypot(sampling, rest / (2 * (double)sample->drawn + 2)), SKEW * (time - wait))};
}

/* The quick episodes set the transfer time, unless they are so slow that they too must have waited.
 * Between nodes that is less sure, since the best time may be from within one. */
struct wait_estimate wait_of_episodes(const double *episodes, double best, bool spans_nodes)
{
    const double messages = episodes[EPISODE_MESSAGES], own = episodes[EPISODE_OWN_TIME],
                 quick = episodes[EPISODE_QUICK_MESSAGES];
    if (!(quick > 0))
        return (struct wait_estimate){own / 2, own / 2};
    const double bytes = episodes[EPISODE_QUICK_BYTES] / quick,
                 pace = episodes[EPISODE_QUICK_WHOLE_TIME] / quick,
                 slowest = SLOW_LATENCY + bytes / SLOW_BANDWIDTH,
                 quickest = QUICK_LATENCY + bytes / QUICK_BANDWIDTH,
                 transfer = fmin(pace <= OVER_BEST * best ? pace : fmin(pace, fmax(best, quickest)),
                                 slowest),
                 own_transfer = fmin(episodes[EPISODE_QUICK_OWN_TIME] / quick, transfer);
    const double wait = fmax(
        0, fmin(episodes[EPISODE_WHOLE_TIME] - messages * transfer, own - messages * own_transfer));
    const double unsure =
        SKEW * transfer + (spans_nodes ? (fmin(pace, slowest) - transfer) / 2 : 0);
    return (struct wait_estimate){
        wait, hypot(fmin(messages * fmax(unsure, QUICK_LATENCY), own / 2), COLD_START * wait)};
}
