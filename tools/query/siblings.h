/* The other default folders that hold ranks of a launch. */
#ifndef INST_TOOLS_QUERY_SIBLINGS_H
#define INST_TOOLS_QUERY_SIBLINGS_H

#include "tools/query/results.h"

/* The command that merges the launch's folder with those beside it that hold more of its ranks, or
 * NULL if there are none that are not inputs already. The caller frees it. */
char *command_merging_siblings(const struct results *results);

#endif
