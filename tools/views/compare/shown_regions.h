/* Which regions of a study there is room for. */
#ifndef INST_TOOLS_VIEWS_COMPARE_SHOWN_REGIONS_H
#define INST_TOOLS_VIEWS_COMPARE_SHOWN_REGIONS_H

#include "tools/query/compare/study.h"

struct shown_regions {
    struct shown_region {
        size_t region, depth;
    } * items;
    size_t count, left_out;
};

/* The `top` that take the longest, or with 0 up to the `usual` number that matter, and those that a
 * conclusion names, with the regions around them, in the tree's order. The caller frees the items.
 */
struct shown_regions choose_regions(const struct study *study, size_t top, size_t usual);

#endif
