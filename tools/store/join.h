/* Treats launches as passes over the same work. Calls and times are the first pass's, and each
 * event comes from the pass that covered it best. A declared table comes from the first pass
 * that has it. Nothing is added up. */
#ifndef INST_TOOLS_STORE_JOIN_H
#define INST_TOOLS_STORE_JOIN_H

#include "tools/store/input_parts.h"

/* `base` is a part of the first pass. The caller destroys the result. */
struct part *inputs_joined_part(struct inputs *inputs, const struct opened_part *base);

#endif
