#include "tools/commands/doctor/known_counts.h"

#include "counters/meter.h"
#include "planning/planning.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 4000, ITERATIONS = 10000000, RANDOM_BRANCHES = 1000000 };

/* A sanitizer's checks would take page faults of their own. */
__attribute__((no_sanitize("address"))) static void touch_pages(void)
{
    const size_t page = (size_t)getpagesize();
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return;
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    munmap((void *)memory, PAGES * page);
}

#if defined(__x86_64__) || defined(__aarch64__)
static void count_down(void)
{
    uint64_t left = ITERATIONS;
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(left) : : "cc");
#else
    __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(left) : : "cc");
#endif
}
#endif

static void branch_at_random(void)
{
    uint64_t random = 1;
    for (size_t i = 0; i < RANDOM_BRANCHES; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        if (random >> 63)
            __asm__ volatile("nop");
    }
}

const struct known_count known_counts[] = {
    {"page-faults", "4000 fresh pages", touch_pages, PAGES, 0.01},
#if defined(__x86_64__) || defined(__aarch64__)
    {"instructions", "a loop of 2 instructions", count_down, 2.0 * ITERATIONS, 0.001},
    {"branches", "the same loop", count_down, ITERATIONS, 0.001},
    {"cycles", "the same loop", count_down, ITERATIONS / 8.0, 0},
#endif
    {"branch-misses", "random branches", branch_at_random, RANDOM_BRANCHES / 10.0, 0},
    {"cache-misses", "4000 fresh pages", touch_pages, 1, 0},
};
const size_t known_count_total = COUNT_OF(known_counts);

bool known_count_measure(const struct known_count *check, const struct definitions *definitions,
                         double *counted, struct error *error)
{
    struct request request = {0};
    strings_add(&request.events, check->event);
    struct plan *plan = plan_create(definitions, &request, &(struct view){0});
    struct meter *meter = must_alloc(1, meter_size(plan));
    uint64_t total = 0;
    meter_open(meter, plan, 0);
    check->run();
    const bool ok = meter_advance(meter, &total, 0) && !plan->events[0].cause;
    if (!ok)
        fail(error, "%s", plan->events[0].cause ? plan->events[0].cause : NEVER_SCHEDULED);
    *counted = (double)total;
    meter_close(meter);
    free(meter);
    plan_destroy(plan);
    request_clear(&request);
    return ok;
}
