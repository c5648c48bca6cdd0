/* The libgomp calls in which a thread waits for others. */
#include "wrappers/openmp/gomp.h"

/* Each takes at most one word and returns at most one, which pass through unread. */
#define WAIT(name)                                                                                 \
    EXPORTED uintptr_t name(uintptr_t word);                                                       \
    uintptr_t name(uintptr_t word)                                                                 \
    {                                                                                              \
        static struct entry_cache cache = {#name, NULL};                                           \
        __typeof__(name) *real =                                                                   \
            gomp_entry(&cache, gomp_running ? gomp_running : CALLER)->function;                    \
        const bool measured = wait_begin();                                                        \
        const uintptr_t result = real(word);                                                       \
        if (measured)                                                                              \
            wait_end();                                                                            \
        return result;                                                                             \
    }

WAIT(GOMP_barrier)
WAIT(GOMP_barrier_cancel)
WAIT(GOMP_barrier_ext)
WAIT(GOMP_barrier_cancel_ext)
WAIT(GOMP_loop_end)
WAIT(GOMP_loop_end_cancel)
WAIT(GOMP_sections_end)
WAIT(GOMP_sections_end_cancel)
WAIT(GOMP_single_copy_start)
WAIT(GOMP_single_copy_end)
WAIT(GOMP_critical_start)
WAIT(GOMP_critical_name_start)
WAIT(GOMP_ordered_start)
WAIT(omp_set_lock)
WAIT(omp_set_lock_)
WAIT(omp_set_nest_lock)
WAIT(omp_set_nest_lock_)
WAIT(GOMP_taskwait)
WAIT(GOMP_taskwait_depend)
WAIT(GOMP_taskgroup_end)
WAIT(GOMP_workshare_task_reduction_unregister)
