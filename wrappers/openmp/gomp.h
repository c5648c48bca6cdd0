/* libgomp's entry points that inst stands in for, and finding the real ones. */
#ifndef INST_WRAPPERS_OPENMP_GOMP_H
#define INST_WRAPPERS_OPENMP_GOMP_H

#include "runtime/runtime.h"
#include "wrappers/next.h"

/* A process can hold several OpenMP runtimes, as Python's packages each bring their own. A call
 * must reach the one that its code was linked to. */
struct real_entry {
    const struct real_entry *next;
    uintptr_t start, end; /* of the code that it serves */
    void *function;
    int (*thread_number)(void), (*team_size)(void);
};

struct entry_cache {
    const char *name;
    const struct real_entry *_Atomic first;
};

const struct real_entry *gomp_look_up(struct entry_cache *cache, const void *code);

/* `code` is any address in the calling module. */
static inline const struct real_entry *gomp_entry(struct entry_cache *cache, const void *code)
{
    for (const struct real_entry *entry = atomic_load_explicit(&cache->first, memory_order_acquire);
         entry; entry = entry->next)
        if (LIKELY((uintptr_t)code >= entry->start && (uintptr_t)code < entry->end))
            return entry;
    return gomp_look_up(cache, code);
}

/* The outlined function that this thread is running, or NULL. It names the module where a tail
 * call has hidden the caller. */
extern _Thread_local const void *gomp_running
    __attribute__((tls_model("initial-exec"), visibility("hidden")));
/* Set while a wrapper starts a team, which LLVM's runtime would report through OMPT as well. */
extern _Thread_local bool gomp_is_starting
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

#define UNPACK(...) __VA_ARGS__

#endif
