/* The tables that follow from a part's MPI tables and its launch's survey. They are worked out each
 * time that the part is read, and are never stored in it. */
#ifndef INST_TOOLS_STORE_WAIT_TABLES_H
#define INST_TOOLS_STORE_WAIT_TABLES_H

#include "tools/store/survey.h"

/* It has a row for each of `mpi_sites`, in the same order. */
extern const struct table site_waits;
enum {
    WAIT_TIME,
    WAIT_ERROR,
    WAIT_CAUSED,
    WAIT_CAUSED_ERROR,
    WAIT_LATE_REGION, /* where most of what was caused arose, among the part's regions */
    WAIT_COLUMNS,
};

bool part_needs_survey(const struct part *part);
/* A part that borrows everything from `part`, and has those tables too. */
struct part *part_with_waits(const struct part *part, const bool *included,
                             const struct survey *survey);
void part_with_waits_destroy(struct part *part);

#endif
