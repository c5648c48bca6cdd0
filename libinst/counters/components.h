/* Events of PAPI's components other than the one for the cores, such as `sde:::` and `rapl:::`.
 * They are a process's or a node's, so only the main thread reads them. */
#ifndef INST_COUNTERS_COMPONENTS_H
#define INST_COUNTERS_COMPONENTS_H

#include "counters/backend.h"

/* Returns NULL, or why the event cannot be counted, which the caller frees. Not thread-safe. */
char *component_resolve(const char *name, struct event_code *code);

/* Its sets may mix components, and hold events of the kernel too. */
extern const struct backend component_backend;

#endif
