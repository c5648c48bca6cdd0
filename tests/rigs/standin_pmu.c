/* A stand-in PMU, preloaded under the real PAPI. Each hardware event counts the thread's page
 * faults times a weight.
 *
 * STANDIN_WEIGHTS   CONFIG=WEIGHT,... in hex and decimal; others get a weight from their config
 * STANDIN_COUNTERS  how many hardware events a group may have
 * STANDIN_ERRNO     refuse every event with this error
 * STANDIN_TAKEN     hardware groups open, but never get their counters
 * STANDIN_FILES     a folder whose sys/ and proc/ stand in for the kernel's */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
enum { DESCRIPTORS = 1024, MEMBERS = 40, SOCKET_COUNT = 1000000 };

static struct counter {
    int is_open, is_hardware, is_socket, owner, count, hardware;
    short members[MEMBERS];
    uint64_t config, format, seen, total, weight;
} counters[DESCRIPTORS];
static __thread int phase;
static ssize_t (*real_read)(int, void *, size_t);

static long setting(const char *name, long otherwise)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static int is_cycles(uint64_t config)
{
    return config == 0x3c || config == 0x76 || config == 0;
}

static uint64_t weight_of(uint64_t config)
{
    for (char *at = getenv("STANDIN_WEIGHTS"); at && *at; at += *at == ',') {
        const uint64_t listed = strtoull(at, &at, 16), weight = strtoull(at + 1, &at, 10);
        if (listed == config)
            return weight;
    }
    return is_cycles(config) ? 100000 : 1000 + 100 * (config % 89);
}

static long open_event(struct perf_event_attr attributes, long pid, long cpu, long leader,
                       long flags)
{
    const int is_hardware = attributes.type != PERF_TYPE_SOFTWARE, is_socket = pid == -1;
    const uint64_t config = attributes.config;
    errno = (int)setting("STANDIN_ERRNO", 0);
    if (!errno && is_hardware && leader >= 0 &&
        counters[leader].hardware >= setting("STANDIN_COUNTERS", MEMBERS))
        errno = EINVAL;
    if (errno)
        return -1;
    if (is_hardware) {
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
        attributes.config1 = attributes.config2 = attributes.precise_ip = 0;
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        if (!attributes.freq && attributes.sample_period)
            attributes.sample_period =
                (attributes.sample_period + weight_of(config) - 1) / weight_of(config);
    }
    const long descriptor = REAL(syscall)(SYS_perf_event_open, &attributes, is_socket ? 0 : pid,
                                          is_socket ? -1 : cpu, leader, flags);
    if (descriptor < 0 || descriptor >= DESCRIPTORS)
        return descriptor;
    counters[descriptor] = (struct counter){1,
                                            is_hardware,
                                            is_socket,
                                            (pid_t)syscall(SYS_gettid),
                                            .config = config,
                                            .format = attributes.read_format,
                                            .weight = weight_of(config)};
    struct counter *group = &counters[leader >= 0 ? leader : descriptor];
    group->members[group->count++] = (short)descriptor;
    group->hardware += is_hardware;
    return descriptor;
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open)
        return open_event(*(struct perf_event_attr *)words[0], (int)words[1], (int)words[2],
                          (int)words[3], words[4]);
    return REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* In the second phase, every third event is three times as frequent. */
static uint64_t scaled(struct counter *counter, uint64_t faults)
{
    if (!counter->is_hardware)
        return faults;
    const int is_boosted = phase && !is_cycles(counter->config) && counter->config % 3 == 0;
    counter->total += (faults - counter->seen) * counter->weight * (is_boosted ? 3 : 1);
    counter->seen = faults;
    return counter->is_socket ? SOCKET_COUNT : counter->total;
}

ssize_t read(int descriptor, void *buffer, size_t size)
{
    if (!real_read)
        real_read = REAL(read);
    const ssize_t length = real_read(descriptor, buffer, size);
    struct counter *group =
        descriptor >= 0 && descriptor < DESCRIPTORS ? &counters[descriptor] : NULL;
    if (length <= 0 || !group || !group->is_open)
        return length;
    if (group->hardware && getenv("STANDIN_TAKEN"))
        return 0;
    uint64_t *values = buffer;
    if (!(group->format & PERF_FORMAT_GROUP))
        values[0] = scaled(group, values[0]);
    for (uint64_t i = 0; (group->format & PERF_FORMAT_GROUP) && i < values[0]; i++)
        values[1 + i] = scaled(&counters[group->members[i]], values[1 + i]);
    return length;
}

void standin_set_phase(int next)
{
    uint64_t values[MEMBERS + 1];
    const int self = (pid_t)syscall(SYS_gettid);
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        if (counters[descriptor].is_open && counters[descriptor].count &&
            counters[descriptor].owner == self)
            read(descriptor, values, sizeof values);
    phase = next;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (request == PERF_EVENT_IOC_RESET && descriptor >= 0 && descriptor < DESCRIPTORS)
        counters[descriptor].seen = counters[descriptor].total = 0;
    return REAL(ioctl)(descriptor, request, argument);
}

int close(int descriptor)
{
    if (descriptor >= 0 && descriptor < DESCRIPTORS)
        counters[descriptor].is_open = 0;
    return REAL(close)(descriptor);
}

static const char *redirected(const char *path, char *other, size_t size)
{
    snprintf(other, size, "%s%s", getenv("STANDIN_FILES") ? getenv("STANDIN_FILES") : "", path);
    return path[0] == '/' && path[1] && access(other, F_OK) == 0 ? other : path;
}

FILE *fopen(const char *path, const char *mode)
{
    char other[4096];
    return REAL(fopen)(redirected(path, other, sizeof other), mode);
}

DIR *opendir(const char *path)
{
    char other[4096];
    return REAL(opendir)(strstr(path, "event_source") ? redirected(path, other, sizeof other)
                                                      : path);
}

/* Paged in now, so that the table adds no faults of its own later. */
__attribute__((constructor)) static void warm_up(void)
{
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++)
        *(volatile int *)&counters[descriptor].owner = counters[descriptor].owner;
}
