/* The few call paths that explain most of a launch's CPU time, from its summary. They are the
 * hierarchical heavy hitters: from the leaves up, a path is taken if it has a certain share without
 * the paths below it that were taken. */
#ifndef INST_TOOLS_QUERY_CALL_PATHS_H
#define INST_TOOLS_QUERY_CALL_PATHS_H

#include "tools/store/stack_sums.h"

struct call_paths {
    struct call_path {
        size_t frame;
        double time; /* without the paths below it */
    } * items;       /* the costliest first; the caller frees them */
    size_t count;
    double time, truncated; /* of all frames, and of those whose callers are not all known */
};

struct call_paths call_paths_find(const struct stack_sums *stacks);

#endif
