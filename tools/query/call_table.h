/* MPI calls by site, by message size and by pair of ranks, for the whole job. Sites also have the
 * waits for OpenMP locks. Key 0 is the sum of the others. */
#ifndef INST_TOOLS_QUERY_CALL_TABLE_H
#define INST_TOOLS_QUERY_CALL_TABLE_H

#include "tools/query/table.h"

extern const struct table_type table_of_sites, table_of_sizes, table_of_peers;

#endif
