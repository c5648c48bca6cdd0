/* A summary in a merged file. It only saves time: its tallies are stored as they lie in memory, and
 * one that does not fit this version is worked out again from the parts. */
#ifndef INST_TOOLS_STORE_SUMMARY_STORE_H
#define INST_TOOLS_STORE_SUMMARY_STORE_H

#include "tools/store/dataset.h"
#include "tools/store/summary.h"

bool facts_write(hid_t group, char *const *facts);
bool facts_read(hid_t group, char **facts);
bool summary_write(hid_t group, const struct summary *summary);
/* NULL if it is damaged, or laid out for another version. */
struct summary *summary_read(hid_t group);

#endif
