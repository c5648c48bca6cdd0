/* Finds the function that a wrapper stands in for. Wrappers link to no MPI or OpenMP library, so
 * that a preload is harmless anywhere. */
#ifndef INST_WRAPPERS_NEXT_H
#define INST_WRAPPERS_NEXT_H

#include "support/base.h"

#include <stdatomic.h>

#define CALLER __builtin_return_address(0)

/* The definition that `caller`'s module would have got without inst, or NULL. `is_global` says
 * whether every module gets the same one. */
void *next_symbol(const char *name, const void *caller, bool *is_global);
/* Like a call to an undefined function, ends the process if there is none. */
void *next_function(const char *name, const void *caller, bool *is_global);

static inline void *next_cached(void *_Atomic *cache, const char *name, const void *caller)
{
    void *function = atomic_load_explicit(cache, memory_order_relaxed);
    if (UNLIKELY(!function)) {
        bool is_global;
        function = next_function(name, caller, &is_global);
        atomic_store_explicit(cache, function, memory_order_relaxed);
    }
    return function;
}

#endif
