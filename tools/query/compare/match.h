/* Pairs the regions of two runs, also where an edit has shifted their lines. */
#ifndef INST_TOOLS_QUERY_COMPARE_MATCH_H
#define INST_TOOLS_QUERY_COMPARE_MATCH_H

#include "tools/store/part.h"

enum { OLD, NEW };

/* Gives each side's regions their partners on the other, or NO_INDEX. The caller frees both arrays.
 */
void match_regions(const struct regions *regions[2], size_t *partners[2]);

#endif
