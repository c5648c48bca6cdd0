/* The quick way to read a meter that is one group of the kernel's software events. It is inline
 * down to the system call, since every return after one is mispredicted. It needs little stack,
 * and is no cancellation point. */
#ifndef INST_COUNTERS_DIRECT_READ_H
#define INST_COUNTERS_DIRECT_READ_H

#include "counters/meter.h"
#include "support/descriptors.h"

#include <errno.h>
#include <sys/syscall.h>

static ALWAYS_INLINE int64_t bare_read(int64_t descriptor, void *buffer, size_t size)
{
#if defined(__x86_64__)
    int64_t result = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(descriptor), "S"(buffer), "d"(size)
                     : "rcx", "r11", "memory");
#else
    register int64_t result __asm__("x0") = descriptor, number __asm__("x8") = SYS_read;
    register void *into __asm__("x1") = buffer;
    register size_t most __asm__("x2") = size;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(into), "r"(most) : "memory");
#endif
    return result;
}

/* As meter_advance(), but it keeps errno. If it gives false it has done nothing. */
static ALWAYS_INLINE bool meter_advance_directly(struct meter *meter, uint64_t *totals)
{
    struct meter_set *set = meter->direct;
    if (!set || !totals)
        return false;
    const struct plan_set *plan = set->plan;
    const size_t size = (1 + plan->count) * sizeof(uint64_t);
    uint64_t group[1 + MAX_SET_EVENTS];
    const int error = errno;
    group[0] = 0;
    const int64_t length = bare_read(descriptor_pin(set->handles.leader), group, size);
    descriptor_unpin(set->handles.leader);
    errno = error;
    if (UNLIKELY(length != (int64_t)size || group[0] != plan->count)) {
        meter->direct = NULL;
        return false;
    }
    for (size_t i = 0; i < plan->count; i++) {
        totals[plan->events[i]] += group[1 + i] - (uint64_t)set->last[i];
        set->last[i] = (long long)group[1 + i];
    }
    return true;
}

#endif
