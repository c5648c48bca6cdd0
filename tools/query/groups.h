/* A launch's tallies, grouped by job, node, rank or thread. Parts are streamed. */
#ifndef INST_TOOLS_QUERY_GROUPS_H
#define INST_TOOLS_QUERY_GROUPS_H

#include "tools/query/study.h"
#include "tools/store/walk.h"

enum level { BY_REGION, BY_NODE, BY_RANK, BY_THREAD, BY_MODULE, BY_FUNCTION, BY_LINE };

/* One quantity over a group's members: the ranks that entered, or a rank's threads. */
struct spread {
    struct value least, most;
    double sum;
    uint32_t count, missing;
    enum quality quality;
    int64_t most_at;
};

struct group {
    const char *node; /* NULL, like -1 below, where the group is coarser */
    int64_t rank, thread;
    size_t nodes;
    const struct tally *tallies;  /* by region; empty where the group was not */
    const struct spread *spreads; /* by region, then quantity; or NULL */
};

typedef void (*group_visitor)(void *context, const struct group *group);

void study_walk(struct study *study, rank_visitor visit, void *context);
/* The sampled levels are taken like BY_REGION, on a study of samples. */
void study_groups(struct study *study, enum level level, bool with_spreads, group_visitor visit,
                  void *context);

/* Where the group's tree starts: at 0, or in an MPMD launch at a rank's or thread's own program. */
size_t group_root(const struct group *group, const struct regions *regions);

#endif
