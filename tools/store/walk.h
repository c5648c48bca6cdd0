/* Turns a part's rows into tallies, one rank at a time. */
#ifndef INST_TOOLS_STORE_WALK_H
#define INST_TOOLS_STORE_WALK_H

#include "tools/store/summary.h"

/* Regions and columns are the summary's. All of it lasts only as long as the visit. */
struct rank_tallies {
    const struct part *part;
    const struct process *process;
    const struct tally *regions; /* over the rank's threads */
    struct thread_tally {
        uint32_t thread;
        size_t region;
        struct tally tally;
    } * threads; /* in order of thread */
    size_t thread_row_count;
};

typedef void (*rank_visitor)(void *context, const struct rank_tallies *rank);

/* Adds a program to the root of an MPMD launch, which takes no time of its own. `columns` is as for
 * tally_add(). */
void add_program_to_root(struct tally *root, const struct tally *program, const size_t *columns);

/* Rows of regions that the summary lacks, as a running job adds them, are left out. */
void walk_part(struct summary *summary, const struct part *part, const bool *included,
               rank_visitor visit, void *context);

#endif
