/* Memory straight from the kernel, already paged in so that it adds no fault to a region's count.
 * Everything here takes no lock, is safe in a signal handler, and gives NULL if there is none. */
#ifndef INST_CORE_PAGES_H
#define INST_CORE_PAGES_H

#include "support/base.h"

/* Zeroed, for good, and on cache lines of its own. */
void *arena_alloc(size_t size);
void *pages_alloc(size_t size);
/* The same, but paged in only where it is used. */
void *pages_reserve(size_t size);
void pages_free(void *pages, size_t size);

#endif
