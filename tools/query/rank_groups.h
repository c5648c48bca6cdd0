/* A launch's ranks in a bounded number of groups, so that a view's size does not depend on the
 * job's. A group is one rank where that fits; else some neighbours on a node, or whole nodes.
 * Groups are in order of node, and nodes in order of their lowest rank. */
#ifndef INST_TOOLS_QUERY_RANK_GROUPS_H
#define INST_TOOLS_QUERY_RANK_GROUPS_H

#include "tools/store/summary.h"

struct rank_groups {
    const struct summary *summary;
    size_t *of_member; /* by the summary's member */
    size_t count;
};

/* The summary must outlive them. */
struct rank_groups rank_groups_create(const struct summary *summary, size_t most);
/* The same, but no node is divided. */
struct rank_groups rank_groups_of_nodes(const struct summary *summary, size_t most);
void rank_groups_clear(struct rank_groups *groups);
/* NO_INDEX for a rank that has no results. */
size_t rank_group_of(const struct rank_groups *groups, int32_t rank);

#endif
