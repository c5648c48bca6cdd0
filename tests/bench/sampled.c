/* A fixed amount of arithmetic, cut into parallel regions; prints the milliseconds that it took.
 * With `overflow`, each thread samples itself through PAPI_overflow and does nothing with it.
 *
 * Usage: sampled BLOCKS-PER-REGION [overflow] */
#include <omp.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BLOCKS = 80000, STEPS_PER_BLOCK = 1000 };

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static void ignore(int set, void *address, long long which, void *context)
{
    (void)set, (void)address, (void)which, (void)context;
}

static int start_overflow(void)
{
    int event, failures = 0;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_thread_init(thread_id) ||
        PAPI_event_name_to_code("perf::TASK-CLOCK", &event))
        return 1;
#pragma omp parallel
#pragma omp critical
    {
        int set = PAPI_NULL;
        failures += PAPI_create_eventset(&set) || PAPI_add_event(set, event) ||
                    PAPI_overflow(set, event, 1000000, 0, ignore) || PAPI_start(set);
    }
    return failures;
}

/* Each step waits for the last, so other work on the same core hardly changes its speed. */
static void work(long blocks)
{
    double value = 1;
    for (long i = 0; i < blocks * STEPS_PER_BLOCK; i++)
        value = value * 0.999 + 1;
    __asm__ volatile("" : : "g"(value));
}

int main(int count, char **words)
{
    if (count < 2 || (count > 2 && start_overflow()))
        return 1;
    const long blocks = strtol(words[1], NULL, 10);
#pragma omp parallel
    work(1000);
    const double start = omp_get_wtime();
    for (long done = 0; done < BLOCKS; done += blocks) {
#pragma omp parallel
        work(blocks);
    }
    printf("%f\n", 1e3 * (omp_get_wtime() - start));
    return 0;
}
