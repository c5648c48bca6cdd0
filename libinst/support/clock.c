#include "support/clock.h"

#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool clock_is_counter;

struct moment {
    int64_t ticks, nanoseconds;
};
static struct moment start;

int64_t clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void clock_nap(int32_t nanoseconds)
{
    const int error = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = nanoseconds}, NULL);
    errno = error;
}

int64_t clock_rough_ticks(int64_t microseconds)
{
    int64_t per_second = clock_is_counter ? 2500000000 : 1000000000;
#if defined(__aarch64__)
    if (clock_is_counter)
        __asm__("mrs %0, cntfrq_el0" : "=r"(per_second));
#endif
    return microseconds * (per_second / 1000000);
}

/* Both clocks at once: the tightest of a few tries, since any one may be interrupted. */
static struct moment moment_now(void)
{
    struct moment best = {0};
    for (int64_t attempt = 0, narrowest = INT64_MAX; attempt < 4; attempt++) {
        const int64_t before = clock_ticks(), nanoseconds = clock_nanoseconds();
        const int64_t width = clock_ticks() - before;
        if (width < narrowest) {
            narrowest = width;
            best = (struct moment){before + width / 2, nanoseconds};
        }
    }
    return best;
}

void clock_start(void)
{
    char *source =
        read_first_line("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    clock_is_counter = source && is_one_of(source, "tsc arch_sys_counter");
    free(source);
    start = moment_now();
}

double clock_seconds_per_tick(void)
{
    const struct moment now = moment_now();
    return clock_is_counter && now.ticks > start.ticks
               ? 1e-9 * (double)(now.nanoseconds - start.nanoseconds) /
                     (double)(now.ticks - start.ticks)
               : 1e-9;
}

double clock_seconds_since_start(void)
{
    return 1e-9 * (double)(clock_nanoseconds() - start.nanoseconds);
}

double clock_calendar(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int64_t clock_thread_nanoseconds(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000000 + used.tv_nsec;
}
