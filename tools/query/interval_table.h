/* The table whose rows are a region in a stretch of the run, over all ranks.
 *
 * Ranks' intervals are brought to the widest. The program's rows have the counts and the declared
 * measures, and the costliest regions' rows have calls and times. A row's time is that of the rank
 * which is slowest over the whole run, so that it too adds up. Keys are in order of time. */
#ifndef INST_TOOLS_QUERY_INTERVAL_TABLE_H
#define INST_TOOLS_QUERY_INTERVAL_TABLE_H

#include "tools/query/table.h"

extern const struct table_type table_of_intervals;

#endif
