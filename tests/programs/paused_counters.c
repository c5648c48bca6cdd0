/* Pauses a counter of its own through prctl(), and prints what that counted. */
#include "work.h"

#include <inst.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void work(int counter, const char *name, long pages)
{
    uint64_t before = 0, after = 0;
    inst_region_begin(name);
    const ssize_t length = read(counter, &before, sizeof before);
    touch(pages);
    const ssize_t both = length + read(counter, &after, sizeof after);
    inst_region_end(name);
    printf("%s %s\n", name,
           both != 2 * sizeof after ? "unread"
           : after > before         ? "counted"
                                    : "paused");
}

int main(void)
{
    struct perf_event_attr faults = {.size = sizeof faults,
                                     .type = PERF_TYPE_SOFTWARE,
                                     .config = PERF_COUNT_SW_PAGE_FAULTS,
                                     .exclude_kernel = 1};
    const int counter = (int)syscall(SYS_perf_event_open, &faults, 0, -1, -1, 0);
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
    work(counter, "first", 1000);
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
    work(counter, "second", 2000);
    syscall(SYS_prctl, PR_TASK_PERF_EVENTS_DISABLE);
    work(counter, "third", 3000);
    return 0;
}
