/* The flusher's rest between two rounds of its work. */
#ifndef INST_CORE_REST_H
#define INST_CORE_REST_H

#include "support/base.h"

#include <stdatomic.h>

/* Sleeps so long, or until `generation` has changed from `own` and rest_interrupt() is called.
 * Meanwhile it serves the sources that cannot wait. */
void rest(double seconds, const _Atomic uint32_t *generation, uint32_t own);
/* Also for a source whose patience has shrunk. */
void rest_interrupt(void);
/* In seconds, up to its last rest. */
double flusher_cpu_time(void);

#endif
