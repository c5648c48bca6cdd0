/* A summary as bytes, between the ranks of one merge. They run one program, so the bytes need no
 * version and no checking. */
#ifndef INST_TOOLS_MERGE_PACKING_H
#define INST_TOOLS_MERGE_PACKING_H

#include "profile/summary.h"

/* The caller frees the bytes. */
void *summary_pack(const struct summary *summary, size_t *size);
struct summary *summary_unpack(const void *bytes);

#endif
