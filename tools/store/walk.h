/* Turns a part's rows into tallies, one rank at a time.
 *
 * Each row gives a thread's tally, with the measures that follow from its times and its children's.
 * These add up to the rank's tallies, the declared measures join both, and a visitor sees them. */
#ifndef INST_TOOLS_STORE_WALK_H
#define INST_TOOLS_STORE_WALK_H

#include "tools/store/summary.h"
#include "tools/store/table_tally.h"

/* Regions and columns are the summary's. All of it lasts only as long as the visit. */
struct rank_tallies {
    const struct part *part;
    const struct process *process;
    const struct tally *regions;  /* over the rank's threads */
    struct thread_tally *threads; /* in order of thread */
    size_t thread_row_count;
};

typedef void (*rank_visitor)(void *context, const struct rank_tallies *rank);

/* Rows of regions that the summary lacks, as a running job adds them, are left out. */
void walk_part(struct summary *summary, const struct part *part, const bool *included,
               rank_visitor visit, void *context);
/* `included` says which of the part's processes belong to this launch. */
struct summary *summary_of_part(const struct part *part, const bool *included);

#endif
