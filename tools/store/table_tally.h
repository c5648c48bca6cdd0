/* Puts one rank's declared measures into its tallies.
 *
 * A value goes to its region, or to the program if the table has no regions, and to the regions
 * above if the column is inclusive. A thread's values go to its own tallies, which are then
 * combined into the rank's. Those of a table without threads go to the rank's alone.
 *
 * In a table with regions, having no row means having nothing to add. In one without, it means that
 * the value is unknown, as NaN always does. */
#ifndef INST_TOOLS_STORE_TABLE_TALLY_H
#define INST_TOOLS_STORE_TABLE_TALLY_H

#include "tools/store/summary.h"

struct thread_tally {
    uint32_t thread;
    size_t region;
    struct tally tally;
};

/* A rank's tallies, which have their derived measures already. */
struct tally_targets {
    const struct part *part;
    size_t process;
    const size_t *positions; /* of the part's regions in the summary, or NO_INDEX */
    struct tally *regions;   /* by the summary's region */
    size_t region_count;
    struct thread_tally *threads;
    size_t thread_count;
    /* For each of the process's rows, its position in `threads`. If the launch has several
     * programs, the root's tally comes just before the program's. */
    const size_t *row_tallies;
};

/* A column of a part's table, and the summary's measure that it gives. */
struct measure_source {
    const struct part_table *table;
    size_t column, measure;
};

/* The part's columns that are measures of the summary. The caller frees the array. */
struct measure_source *measure_sources(const struct summary *summary, const struct part *part,
                                       size_t *count);
void tally_measure(const struct tally_targets *targets, const struct measure_source *source);

#endif
