/* A query's rows for each job, node, rank or thread, as its request says.
 *
 * The table's ranks are scanned once, and each group is handed on as soon as it is whole, so only
 * one is in memory at a time. A group's members are the ranks that have the key, or a rank's
 * threads. */
#ifndef INST_TOOLS_QUERY_GROUPS_H
#define INST_TOOLS_QUERY_GROUPS_H

#include "tools/query/query.h"

/* One quantity over a group's members. */
struct spread {
    struct value least, most;
    double sum, variance;
    uint32_t count, missing;
    enum quality quality;
    int64_t most_at;
};

/* It lasts as long as the visit. */
struct group {
    const char *node; /* NULL, like -1 below, where the group is coarser */
    int64_t rank, thread;
    const struct query_row *rows; /* by key */
    const struct spread *spreads; /* by key, then quantity; or NULL */
    const char *thread_name;      /* its start function, or NULL */
};

typedef void (*group_visitor)(void *context, const struct group *group);

void groups_visit(struct query *query, bool with_spreads, group_visitor visit, void *context);
/* Where the group's tree starts: at 0, or in an MPMD launch at a rank's or thread's own program. */
size_t group_root(const struct group *group, const struct regions *keys);
struct value spread_mean(const struct spread *spread);

#endif
