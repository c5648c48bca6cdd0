/* Makes one count of the entries that an event has in one region of one thread. Its parts, such as
 * CPUs and intervals, add up. Of counts that a tool repeats, the one counted for longest is kept.
 */
#ifndef INST_TOOLS_COMMANDS_IMPORT_COMBINE_H
#define INST_TOOLS_COMMANDS_IMPORT_COMBINE_H

#include "tools/commands/import/listing.h"

struct count {
    uint32_t rank, thread, region, event;
    double value, coverage;
    const struct entry *entry;
};

/* Leaves one count for each rank, thread, region and event, in that order, and their number in
 * `*count`. Errors start with the line number. */
bool counts_combine(struct count *counts, size_t *count, struct listing *listing,
                    struct error *error);

#endif
