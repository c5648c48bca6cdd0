/* Makes inst's copy of PAPI keep house as inst does: its memory comes from inst's allocator, and
 * its counters are kept by support/descriptors.h. */
#ifndef INST_COUNTERS_PAPI_IMPORTS_H
#define INST_COUNTERS_PAPI_IMPORTS_H

#include "support/base.h"

/* `function` is any of the copy's. Call this before PAPI starts. */
bool papi_imports_replace(const void *function);

#endif
