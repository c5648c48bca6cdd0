/* How much of one caller's time in MPI was waiting for a later rank. These functions are pure, and
 * docs/methods.md explains both methods. Times are in seconds. */
#ifndef INST_TOOLS_STORE_WAIT_ESTIMATE_H
#define INST_TOOLS_STORE_WAIT_ESTIMATE_H

#include "support/base.h"

struct wait_estimate {
    double time, error;
};

/* Sums over a caller's matched calls. It starts out zeroed. */
struct match_sample {
    size_t count, drawn;         /* all, and those that might have been missed */
    double sure_time, sure_wait; /* of the others */
    double time, wait;           /* of the drawn ones, each over its chance */
    double time_time, time_wait, wait_wait;
};

void match_sample_add(struct match_sample *sample, double duration, double wait, double chance);
/* `time` is that of all the caller's calls. */
struct wait_estimate wait_of_matches(const struct match_sample *sample, double time);

/* For a row of `mpi_episodes`. `best` is the launch's least time for such a message. */
struct wait_estimate wait_of_episodes(const double *episodes, double best, bool spans_nodes);

/* Transfer times differ even if nobody is late: by this part of themselves. */
#define SKEW 0.25

#endif
