/* From the INST_ variables to a plan. Bad settings are reported and skipped: the job goes on. */
#ifndef INST_CORE_SETTINGS_H
#define INST_CORE_SETTINGS_H

#include "counters/plan.h"
#include "counters/sampler.h"

#define DEFAULT_BUDGET 0.01

/* It lasts for good, and does not change. */
struct settings {
    const struct plan *plan;
    struct sampled_events sampling;
    double budget; /* a share of the time */
    bool is_exact;
};

/* Also says where results go, and gives the rank its facts. NULL if nothing can be measured. */
const struct settings *settings_read(void);

#endif
