/* Slow work inside the program, done so that the program cannot tell. */
#ifndef INST_RUNTIME_QUIET_H
#define INST_RUNTIME_QUIET_H

#include "support/base.h"

#include <signal.h>
#include <stdatomic.h>

struct quiet {
    sigset_t mask, pending;
    int error, cancel_state;
};

/* Between these, errno is kept, the thread takes no signal and cannot be cancelled, and the
 * SIGPIPE or SIGXFSZ of a failed write is dropped. */
void quiet_begin(struct quiet *saved);
void quiet_end(const struct quiet *saved);

/* A lock that signal handlers may take. It gives up after a few seconds rather than hang. */
bool patient_lock(atomic_flag *lock);

/* Zeroed memory for good, on its own cache lines and already paged in so that it adds no fault to
 * the program's. NULL if there is none. Thread-safe, but not for signal handlers. */
void *arena_alloc(size_t size);
/* Memory that signal handlers may ask for. NULL if there is none. */
void *pages_alloc(size_t size);
void pages_free(void *pages, size_t size);

#endif
