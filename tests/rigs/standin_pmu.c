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
enum { DESCRIPTORS = 65536, COUNTERS = 1024, MEMBERS = 40, SOCKET_COUNT = 1000000 };

static struct counter {
    int copies, descriptor, is_hardware, is_socket, owner, count, hardware, phase;
    short members[MEMBERS];
    uint64_t config, format, seen, total, weight;
} counters[COUNTERS];
static short numbered[DESCRIPTORS]; /* positions in `counters`, where 0 is never used */
static __thread int phase;
static ssize_t (*real_read)(int, void *, size_t);

static struct counter *counter_of(long descriptor)
{
    return descriptor >= 0 && descriptor < DESCRIPTORS && numbered[descriptor]
               ? &counters[numbered[descriptor]]
               : NULL;
}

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
    if (!errno && is_hardware && counter_of(leader) &&
        counter_of(leader)->hardware >= setting("STANDIN_COUNTERS", MEMBERS))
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
    short at = 1;
    while (at < COUNTERS - 1 && !__sync_bool_compare_and_swap(&counters[at].copies, 0, 1))
        at++;
    numbered[descriptor] = at;
    counters[at] = (struct counter){1,
                                    (int)descriptor,
                                    is_hardware,
                                    is_socket,
                                    (pid_t)syscall(SYS_gettid),
                                    .phase = phase,
                                    .config = config,
                                    .format = attributes.read_format,
                                    .weight = weight_of(config)};
    struct counter *group = counter_of(counter_of(leader) ? leader : descriptor);
    group->members[group->count++] = at;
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
    const int is_boosted =
        counter->phase && !is_cycles(counter->config) && counter->config % 3 == 0;
    const uint64_t total =
        counter->total + (faults - counter->seen) * counter->weight * (is_boosted ? 3 : 1);
    static __thread int self;
    /* Another thread's look changes nothing. */
    if (counter->owner == (self = self ? self : (pid_t)syscall(SYS_gettid))) {
        counter->total = total;
        counter->seen = faults;
    }
    return counter->is_socket ? SOCKET_COUNT : total;
}

ssize_t read(int descriptor, void *buffer, size_t size)
{
    if (!real_read)
        real_read = REAL(read);
    const ssize_t length = real_read(descriptor, buffer, size);
    struct counter *group = counter_of(descriptor);
    if (length <= 0 || !group)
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
    for (const struct counter *counter = counters; counter < counters + COUNTERS; counter++)
        if (counter->copies && counter->count && counter->owner == self)
            read(counter->descriptor, values, sizeof values);
    for (struct counter *counter = counters; counter < counters + COUNTERS; counter++)
        if (counter->owner == self)
            counter->phase = next;
    phase = next;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (request == PERF_EVENT_IOC_RESET && counter_of(descriptor))
        counter_of(descriptor)->seen = counter_of(descriptor)->total = 0;
    return REAL(ioctl)(descriptor, request, argument);
}

int fcntl(int descriptor, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    const int result = REAL(fcntl)(descriptor, command, va_arg(arguments, long));
    va_end(arguments);
    if (command == F_DUPFD_CLOEXEC && counter_of(descriptor) && result >= 0 &&
        result < DESCRIPTORS) {
        numbered[result] = numbered[descriptor];
        counter_of(result)->descriptor = result;
        counter_of(result)->copies++;
    }
    return result;
}

int close(int descriptor)
{
    struct counter *counter = counter_of(descriptor);
    if (counter) {
        numbered[descriptor] = 0;
        __sync_fetch_and_sub(&counter->copies, 1);
    }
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
    for (int i = 0; i < COUNTERS; i++)
        *(volatile int *)&counters[i].owner = counters[i].owner;
    for (int i = 0; i < DESCRIPTORS; i += 1024)
        *(volatile short *)&numbered[i] = numbered[i];
}
