/* The table of regions. Its keys are the launch's call tree, and its sums are tallies: the
 * summary's for the job, and for anything finer those that a walk of the parts gives. */
#ifndef INST_TOOLS_QUERY_REGION_TABLE_H
#define INST_TOOLS_QUERY_REGION_TABLE_H

#include "tools/query/table.h"

extern const struct table_type table_of_regions;

/* For any table whose sums are tallies. */
bool tallied_is_empty(const void *sums);
bool tallied_has_model(const struct query_table *table, const struct query_row *row, size_t model);
double tallied_measure(const void *sums, enum measure measure);
double tallied_declared(const void *sums, size_t measure, bool *is_whole);
const struct marks *tallied_marks(const void *sums);

#endif
