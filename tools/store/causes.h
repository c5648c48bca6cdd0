/* Measures that tell a cause from its symptoms. They are derived for each rank as it is read, so
 * older runs have them too, and are declared like a source's. docs/definitions.md lists them. */
#ifndef INST_TOOLS_STORE_CAUSES_H
#define INST_TOOLS_STORE_CAUSES_H

#include "tools/store/table_tally.h"

enum cause {
    CAUSE_NET_OUTSIDE_MPI,
    CAUSE_MAX_NET_OUTSIDE_MPI,
    CAUSE_MAX_NET_WORK,
    CAUSE_NET_THREAD_IMBALANCE,
    CAUSE_NET_SERIAL,
    CAUSE_MAX_IO,
    CAUSE_MESSAGE_CALLS,
    CAUSE_MESSAGE_BYTES,
    CAUSE_DELAY,
    CAUSE_MAX_DELAY,
    CAUSE_PLAIN_IMBALANCE,
    CAUSE_SLOWDOWN,
    CAUSE_SLOWDOWN_FACTOR,
    CAUSE_SLOWDOWN_START,
    CAUSE_MEMORY_GROWTH,
    CAUSE_COUNT,
};
extern const struct part_column cause_columns[CAUSE_COUNT];

/* One rank's tallies, which have their sources' measures already. */
struct rank_causes {
    const struct summary *summary;
    const struct tally_targets *rank;
    size_t measures[CAUSE_COUNT]; /* in the summary */
};

/* Combines the number with what the region has so far. */
void cause_add(const struct rank_causes *causes, size_t region, enum cause cause, double number);

#endif
