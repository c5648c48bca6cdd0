#include "core/rest.h"

#include "core/source.h"
#include "support/clock.h"

#include <linux/futex.h>
#include <math.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic uint32_t interruptions;
static _Atomic int64_t used_by_all;

static void note_cpu_time(void)
{
    static THREAD_LOCAL int64_t noted;
    const int64_t used = clock_thread_nanoseconds();
    used_by_all += used - noted;
    noted = used;
}

double flusher_cpu_time(void)
{
    return 1e-9 * (double)used_by_all;
}

void rest(double seconds, const _Atomic uint32_t *generation, uint32_t own)
{
    note_cpu_time();
    const double until = clock_seconds_since_start() + seconds;
    for (uint32_t seen = interruptions; *generation == own; seen = interruptions) {
        double nap = seconds;
        EACH_SOURCE (source, patience)
            nap = fmin(nap, source->patience());
        syscall(SYS_futex, &interruptions, FUTEX_WAIT_PRIVATE, seen,
                &(struct timespec){.tv_nsec = (long)(1e9 * nap)});
        if ((seconds = until - clock_seconds_since_start()) <= 0)
            return;
        sources_tick();
    }
}

void rest_interrupt(void)
{
    interruptions++;
    syscall(SYS_futex, &interruptions, FUTEX_WAKE_PRIVATE, INT32_MAX);
}
