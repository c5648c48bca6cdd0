/* The table of regions. Its keys are the launch's call tree, and its sums are tallies: the
 * summary's for the job, and for anything finer those that a walk of the parts gives. */
#ifndef INST_TOOLS_QUERY_REGION_TABLE_H
#define INST_TOOLS_QUERY_REGION_TABLE_H

#include "tools/query/table.h"

extern const struct table_type table_of_regions;

#endif
