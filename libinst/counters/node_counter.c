#include "counters/node_counter.h"

#include "counters/kernel.h"
#include "counters/sysfs.h"
#include "support/descriptors.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

struct node_counter {
    int32_t *descriptors;
    size_t count;
    double scale;
};

static bool open_unit(struct node_counter *counter, const char *pmu, struct kernel_code code)
{
    cpu_set_t cpus;
    errno = ENOENT;
    if (!sysfs_socket_cpus(pmu, &cpus))
        return false;
    /* These units cannot tell user from kernel mode. */
    code.counts_kernel = true;
    code.skips_user = false;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &cpus))
            continue;
        struct perf_event_attr attributes;
        kernel_describe(&code, &attributes);
        attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        const int32_t descriptor = kernel_open(&attributes, (int32_t)cpu, -1);
        if (descriptor < 0)
            return false;
        *APPEND(counter->descriptors, counter->count) = descriptor;
    }
    return true;
}

struct node_counter *node_counter_open(const char *respelled, const struct event_code *code)
{
    struct node_counter *counter = must_alloc(1, sizeof *counter);
    struct strings pmus = {0};
    counter->scale = code->scale;
    char *single = strchr(respelled, '/') ? NULL : sysfs_pmu_of_type(code->kernel.type);
    if (single)
        strings_add(&pmus, single);
    else
        sysfs_pmus(respelled, &pmus);
    errno = ENOENT;
    bool ok = pmus.count > 0;
    for (size_t i = 0; ok && i < pmus.count; i++) {
        struct kernel_code unit = code->kernel;
        ok = (single || sysfs_encode(pmus.items[i], respelled, &unit)) &&
             open_unit(counter, pmus.items[i], unit);
    }
    const int cause = errno;
    free(single);
    strings_clear(&pmus);
    if (!ok)
        node_counter_close(counter);
    errno = cause;
    return ok ? counter : NULL;
}

bool node_counter_read(const struct node_counter *counter, double *count, double *coverage)
{
    *count = 0;
    *coverage = 1;
    for (size_t i = 0; i < counter->count; i++) {
        struct {
            uint64_t value, enabled, running;
        } reading;
        if (descriptor_read(counter->descriptors[i], &reading, sizeof reading) != sizeof reading ||
            !reading.running)
            return false;
        const double share = (double)reading.running / (double)reading.enabled;
        *count += counter->scale * (double)reading.value / share;
        *coverage = share < *coverage ? share : *coverage;
    }
    return true;
}

void node_counter_close(struct node_counter *counter)
{
    if (!counter)
        return;
    for (size_t i = 0; i < counter->count; i++)
        descriptor_close(counter->descriptors[i]);
    free(counter->descriptors);
    free(counter);
}
