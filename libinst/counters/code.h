/* An event, resolved to what PAPI or the kernel takes. */
#ifndef INST_COUNTERS_CODE_H
#define INST_COUNTERS_CODE_H

#include "support/base.h"

#include <sys/types.h>

/* Follows a PAPI component in the names of its events. */
#define COMPONENT_MARK ":::"

struct kernel_code {
    uint32_t type;
    uint64_t config[3];
    bool skips_user, counts_kernel;
};

struct event_code {
    bool has_papi, has_kernel;
    bool is_preset; /* PAPI may compute it, so `kernel` need not count the same */
    int32_t papi;
    uint32_t descriptors; /* a preset can take several */
    struct kernel_code kernel;
    bool software, is_clock;
    bool kernel_only; /* it never happens in user mode */
    bool node_wide;
    bool off_core;     /* of another PMU or of a component, so it takes none of a core's counters */
    int32_t component; /* of PAPI; 0 is the one for the cores */
    char unit[24];     /* empty for a plain count */
    double scale;      /* units per count, for a node-wide event of the kernel */
};

#endif
