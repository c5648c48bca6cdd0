/* The cheapest clock that runs evenly: the cycle counter where the kernel trusts it. */
#ifndef INST_SUPPORT_CLOCK_H
#define INST_SUPPORT_CLOCK_H

#include "support/base.h"

extern bool clock_is_counter __attribute__((visibility("hidden")));

int64_t clock_nanoseconds(void);
/* That the calling thread has been on a CPU. */
int64_t clock_thread_nanoseconds(void);
/* Sleeps for under a second. Unlike nanosleep(), it is no cancellation point and keeps errno. */
void clock_nap(int32_t nanoseconds);

/* Always positive. */
static inline int64_t clock_ticks(void)
{
#if defined(__x86_64__)
    if (LIKELY(clock_is_counter))
        return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (LIKELY(clock_is_counter)) {
        int64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    return clock_nanoseconds();
}

/* Within a factor of two or three. */
int64_t clock_rough_ticks(int64_t microseconds);

void clock_start(void);
/* Measured over the run so far. */
double clock_seconds_per_tick(void);
double clock_seconds_since_start(void);
double clock_calendar(void);

#endif
