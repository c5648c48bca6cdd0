/* Parts and summaries as bytes, between the processes of one command. They run one program, so the
 * bytes need no version and no checking. */
#ifndef INST_TOOLS_STORE_PACKING_H
#define INST_TOOLS_STORE_PACKING_H

#include "tools/store/summary.h"

/* The caller frees the bytes. */
void *summary_pack(const struct summary *summary, size_t *size);
struct summary *summary_unpack(const void *bytes);
void *part_pack(const struct part *part, size_t *size);
struct part *part_unpack(const void *bytes);

#endif
