/* The nodes that a launcher said it would use, so that a silent one can be named. */
#ifndef INST_TOOLS_QUERY_HOSTS_H
#define INST_TOOLS_QUERY_HOSTS_H

#include "tools/store/summary.h"

/* Takes a list like Slurm's "login,n[01-03,7]". */
void hosts_expand(const char *list, struct strings *hosts);
/* Whether the summary has results from the host, with or without its domain. */
bool summary_has_host(const struct summary *summary, const char *host);

#endif
