/* The libgomp calls in which a thread waits for others. */
#include "wrappers/openmp/gomp.h"

static struct outcome on_wait(struct call *call)
{
    if (!wait_begin((uintptr_t)call))
        return call_pass(call);
    const word result = call_forward(call);
    wait_end();
    return call_return(result);
}

/* clang-format off */
#define WAIT(name) {#name, on_wait, NULL},
const struct wrapper wait_wrappers[] = {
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
    {0}};
/* clang-format on */
