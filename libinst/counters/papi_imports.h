/* Makes inst's copy of PAPI keep house as inst does: its memory comes from inst's allocator, and
 * its counters are kept by support/descriptors.h. */
#ifndef INST_COUNTERS_PAPI_IMPORTS_H
#define INST_COUNTERS_PAPI_IMPORTS_H

#include "counters/backend.h"

/* `function` is any of the copy's. Call this before PAPI starts. */
bool papi_imports_replace(const void *function);

/* The leader of the group that PAPI opened last on this thread, and how many events it has. */
int32_t papi_imports_last_group(size_t *count);
/* The times that came with PAPI's last read on this thread, if kernel_times_groups(). */
extern THREAD_LOCAL struct group_times papi_imports_times HIDDEN;

#endif
