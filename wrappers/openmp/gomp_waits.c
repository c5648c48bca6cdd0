/* The libgomp calls in which a thread waits for others. */
#include "wrappers/openmp/gomp.h"

static struct outcome on_wait(struct call *call)
{
    const enum wait_kind kind = *(const enum wait_kind *)call_detail(call);
    if (!wait_begin(kind, (uintptr_t)call))
        return call_pass(call);
    const word result = call_forward(call);
    wait_end(kind, call->return_address);
    return call_return(result);
}

/* clang-format off */
#define WAIT(name, kind) {#name, on_wait, &(const enum wait_kind){WAIT_##kind}},
const struct wrapper wait_wrappers[] = {
    WAIT(GOMP_barrier, BARRIER)
    WAIT(GOMP_barrier_cancel, BARRIER)
    WAIT(GOMP_barrier_ext, BARRIER)
    WAIT(GOMP_barrier_cancel_ext, BARRIER)
    WAIT(GOMP_loop_end, BARRIER)
    WAIT(GOMP_loop_end_cancel, BARRIER)
    WAIT(GOMP_sections_end, BARRIER)
    WAIT(GOMP_sections_end_cancel, BARRIER)
    WAIT(GOMP_single_copy_start, OTHER)
    WAIT(GOMP_single_copy_end, OTHER)
    WAIT(GOMP_critical_start, CRITICAL)
    WAIT(GOMP_critical_name_start, CRITICAL)
    WAIT(GOMP_ordered_start, ORDERED)
    WAIT(omp_set_lock, LOCK)
    WAIT(omp_set_lock_, LOCK)
    WAIT(omp_set_nest_lock, LOCK)
    WAIT(omp_set_nest_lock_, LOCK)
    WAIT(GOMP_taskwait, OTHER)
    WAIT(GOMP_taskwait_depend, OTHER)
    WAIT(GOMP_taskgroup_end, OTHER)
    WAIT(GOMP_workshare_task_reduction_unregister, OTHER)
    {0}};
/* clang-format on */
