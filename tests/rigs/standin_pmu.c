/* A stand-in PMU, preloaded under the real PAPI. Each hardware event counts the thread's page
 * faults times a weight.
 *
 * STANDIN_WEIGHTS   CONFIG=WEIGHT,... in hex and decimal; others get a weight from their config
 * STANDIN_COUNTERS  how many hardware events a thread can count at once
 * STANDIN_PRECISE   the highest precise_ip that is accepted
 * STANDIN_LOG       a file that gets the config, precise_ip and batching of each address sampler
 * STANDIN_RDPMC     counters can be read in user space; x86 only
 * STANDIN_ERRNO     refuse every event with this error
 * STANDIN_TAKEN     hardware groups open, but never get their counters
 * STANDIN_SCRIPT    a file of NAME CONFIG COUNT, which alone says what hardware events count: that
 *                   much whenever the thread takes that name
 * STANDIN_FILES     a folder whose sys/ and proc/ stand in for the kernel's
 *
 * Groups get counters as in the kernel's merge_sched_in(): pinned ones first, which fail for good
 * if they do not fit, and then the others, though these never rotate. Time enabled and running goes
 * by page faults too, so it does not depend on the machine's load. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* Looked up once, since dlsym() takes the loader's lock. */
#define REAL(name)                                                                                 \
    ({                                                                                             \
        static __typeof__(name) *real;                                                             \
        real ? real : (real = dlsym(RTLD_NEXT, #name));                                            \
    })
enum { DESCRIPTORS = 65536, COUNTERS = 1024, MEMBERS = 40, SOCKET_COUNT = 1000000 };
enum { NANOSECONDS_PER_FAULT = 100, COUNTER_BITS = 48, FIRST_PMC = 0x1000 };
enum place { ON_OWN_CORE, ON_OTHER_CORE, BESIDE_PROFILER };

static struct counter {
    int copies, descriptor, is_hardware, is_socket, owner, count, hardware, phase;
    short members[MEMBERS];
    uint64_t config, format, seen, total, weight;
    /* Of a group's leader. It waits while it is enabled and has no counters. */
    int is_pinned, is_enabled, is_waiting, has_failed;
    uint64_t order, waited, waited_until, ran_before_reset;
    struct perf_event_mmap_page *page;
} counters[COUNTERS];
static short numbered[DESCRIPTORS];        /* positions in `counters`, where 0 is never used */
static __thread int phase, place, highest; /* the last is of the thread's own counters */
static uint64_t opened;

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
    if (getenv("STANDIN_SCRIPT"))
        return 0;
    for (char *at = getenv("STANDIN_WEIGHTS"); at && *at; at += *at == ',') {
        const uint64_t listed = strtoull(at, &at, 16), weight = strtoull(at + 1, &at, 10);
        if (listed == config)
            return weight;
    }
    return is_cycles(config) ? 100000 : 1000 + 100 * (config % 89);
}

static int own_thread(void)
{
    static __thread int self;
    return self ? self : (self = (pid_t)syscall(SYS_gettid));
}

static void count_waiting(struct counter *group)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    group->waited += group->is_waiting ? (uint64_t)usage.ru_minflt - group->waited_until : 0;
    group->waited_until = (uint64_t)usage.ru_minflt;
}

static int is_running(const struct counter *group)
{
    return group->is_enabled && !group->is_waiting && !group->has_failed;
}

static void set_waiting(struct counter *group, int is_waiting)
{
    if (group->is_waiting == is_waiting)
        return;
    count_waiting(group);
    group->is_waiting = is_waiting;
    REAL(ioctl)
    (group->descriptor, is_running(group) ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

/* A group's leader tells user space which counters it is on, or that it is on none. */
static void update_pages(const struct counter *group)
{
    for (int i = 0; i < group->count; i++)
        if (counters[group->members[i]].page)
            counters[group->members[i]].page->index =
                is_running(group) ? FIRST_PMC + 1 + group->members[i] : 0;
}

static uint64_t precedence(const struct counter *group)
{
    return group->order | (uint64_t)!group->is_pinned << 62;
}

/* On another kind of core the groups are passed over, and so even a pinned one does not fail. */
static void schedule(void)
{
    struct counter *groups[COUNTERS / 8];
    size_t count = 0;
    for (struct counter *group = counters; group <= counters + highest && count < COUNTERS / 8;
         group++) {
        if (!group->copies || group->owner != own_thread() || !group->hardware || group->is_socket)
            continue;
        size_t at = count++;
        for (; at && precedence(groups[at - 1]) > precedence(group); at--)
            groups[at] = groups[at - 1];
        groups[at] = group;
    }
    long left = place == ON_OWN_CORE ? setting("STANDIN_COUNTERS", COUNTERS) : 0;
    for (size_t i = 0; i < count; i++) {
        struct counter *group = groups[i];
        const int wants = group->is_enabled && !group->has_failed, fits = group->hardware <= left;
        left -= wants && fits ? group->hardware : 0;
        group->has_failed |= wants && !fits && group->is_pinned && place != ON_OTHER_CORE;
        set_waiting(group, wants && !fits);
        update_pages(group);
    }
}

void standin_set_place(int next)
{
    place = next;
    schedule();
}

/* As in intel_pmu_hw_config(), precise samples that need no interrupt each are kept in a buffer. */
static void log_sampler(const struct perf_event_attr *attributes)
{
    const char *path = getenv("STANDIN_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (!log)
        return;
    fprintf(log, "%llx %d %s\n", attributes->config, attributes->precise_ip,
            attributes->precise_ip && !attributes->freq && !attributes->wakeup_events ? "batched"
                                                                                      : "prompt");
    fclose(log);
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
    if (!errno && is_hardware && (long)attributes.precise_ip > setting("STANDIN_PRECISE", 0))
        errno = EOPNOTSUPP;
    if (errno)
        return -1;
    if (is_hardware && (attributes.sample_type & PERF_SAMPLE_IP))
        log_sampler(&attributes);
    if (is_hardware) {
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
        attributes.config1 = attributes.config2 = attributes.precise_ip = 0;
        attributes.exclude_kernel = attributes.exclude_hv = 1;
        const uint64_t weight = weight_of(config);
        if (!attributes.freq && attributes.sample_period && weight)
            attributes.sample_period = (attributes.sample_period + weight - 1) / weight;
    }
    const long descriptor = REAL(syscall)(SYS_perf_event_open, &attributes, is_socket ? 0 : pid,
                                          is_socket ? -1 : cpu, leader, flags);
    if (descriptor < 0 || descriptor >= DESCRIPTORS)
        return descriptor;
    short at = 1;
    while (at < COUNTERS - 1 && !__sync_bool_compare_and_swap(&counters[at].copies, 0, 1))
        at++;
    numbered[descriptor] = at;
    highest = at > highest ? at : highest;
    counters[at] = (struct counter){1,
                                    (int)descriptor,
                                    is_hardware,
                                    is_socket,
                                    own_thread(),
                                    .phase = phase,
                                    .config = config,
                                    .format = attributes.read_format,
                                    .weight = weight_of(config),
                                    .is_pinned = attributes.pinned,
                                    .is_enabled = !attributes.disabled,
                                    .order = __sync_add_and_fetch(&opened, 1)};
    struct counter *group = counter_of(counter_of(leader) ? leader : descriptor);
    group->members[group->count++] = at;
    group->hardware += is_hardware;
    if (is_hardware)
        schedule();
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
    /* Another thread's look changes nothing. */
    if (counter->owner == own_thread()) {
        counter->total = total;
        counter->seen = faults;
    }
    return counter->is_socket ? SOCKET_COUNT : total;
}

static void put_times(struct counter *group, uint64_t faults, uint64_t *word)
{
    if (!group->is_hardware || group->is_socket)
        return;
    if (group->is_waiting && group->owner == own_thread())
        count_waiting(group);
    const uint64_t ran = group->ran_before_reset + faults;
    if (group->format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        *word++ = (ran + group->waited) * NANOSECONDS_PER_FAULT;
    if (group->format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        *word = ran * NANOSECONDS_PER_FAULT;
}

ssize_t read(int descriptor, void *buffer, size_t size)
{
    const ssize_t length = REAL(read)(descriptor, buffer, size);
    struct counter *group = counter_of(descriptor);
    if (length <= 0 || !group)
        return length;
    if (group->has_failed || (group->hardware && getenv("STANDIN_TAKEN")))
        return 0;
    const int is_grouped = (group->format & PERF_FORMAT_GROUP) != 0;
    const int times = __builtin_popcountll(
        group->format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
    uint64_t *words = buffer, *values = is_grouped ? words + 1 + times : words;
    put_times(group, values[0], words + 1);
    if (!is_grouped)
        values[0] = scaled(group, values[0]);
    for (uint64_t i = 0; is_grouped && i < words[0]; i++)
        values[i] = scaled(&counters[group->members[i]], values[i]);
    return length;
}

int prctl(int option, ...)
{
    long words[4];
    va_list arguments;
    va_start(arguments, option);
    for (int i = 0; i < 4; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    const char *path = option == PR_SET_NAME ? getenv("STANDIN_SCRIPT") : NULL;
    FILE *script = path ? fopen(path, "r") : NULL;
    for (char line[128]; script && fgets(line, sizeof line, script);) {
        char *rest = strchr(line, ' ');
        *rest++ = '\0';
        const uint64_t config = strtoull(rest, &rest, 16), count = strtoull(rest, NULL, 10);
        for (int i = 1; i <= highest && strcmp(line, (const char *)words[0]) == 0; i++)
            counters[i].total += counters[i].config == config ? count : 0;
    }
    if (script)
        fclose(script);
    return (int)REAL(syscall)(SYS_prctl, option, words[0], words[1], words[2], words[3]);
}

void standin_set_phase(int next)
{
    uint64_t values[MEMBERS + 3];
    const int self = own_thread();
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
    struct counter *counter = counter_of(descriptor);
    if (counter && request == PERF_EVENT_IOC_RESET) {
        counter->ran_before_reset += counter->seen;
        counter->seen = counter->total = 0;
    }
    const int enables = request == PERF_EVENT_IOC_ENABLE;
    if (!counter || !counter->hardware || (!enables && request != PERF_EVENT_IOC_DISABLE))
        return REAL(ioctl)(descriptor, request, argument);
    counter->is_enabled = enables;
    counter->has_failed &= !enables;
    schedule();
    return REAL(ioctl)(descriptor, is_running(counter) ? request : PERF_EVENT_IOC_DISABLE,
                       argument);
}

#if defined(__x86_64__)
/* Brings the page's times up to date, and returns the count. */
static uint64_t look_at(const struct counter *counter)
{
    uint64_t words[MEMBERS + 3];
    struct perf_event_mmap_page *page = counter->page;
    read(counter->descriptor, words, sizeof words);
    page->time_running = (counter->ran_before_reset + counter->seen) * NANOSECONDS_PER_FAULT;
    page->time_enabled = page->time_running + counter->waited * NANOSECONDS_PER_FAULT;
    return counter->total;
}

/* RDPMC faults, since no processor has such a counter. As in x86_perf_event_set_period(), a counter
 * starts half its range below 0, and at each overflow that much more goes into the page's offset.
 */
static void emulate_rdpmc(int number, siginfo_t *cause, void *context)
{
    (void)number, (void)cause;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0)
        abort();
    const struct counter *counter = &counters[registers[REG_RCX] - FIRST_PMC];
    const uint64_t period = (UINT64_C(1) << (COUNTER_BITS - 1)) - 1, count = look_at(counter);
    const uint64_t offset = (count / period + 1) * period,
                   raw = (count - offset) & (2 * period + 1);
    counter->page->lock += 2 * ((uint64_t)counter->page->offset != offset);
    counter->page->offset = (int64_t)offset;
    registers[REG_RAX] = (uint32_t)raw;
    registers[REG_RDX] = (uint32_t)(raw >> 32);
    registers[REG_RIP] += 2;
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    struct counter *counter = counter_of(descriptor);
    if (!counter || !counter->is_hardware || size != (size_t)getpagesize() ||
        !getenv("STANDIN_RDPMC"))
        return (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
    counter->page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    counter->page->cap_user_rdpmc = 1;
    counter->page->pmc_width = COUNTER_BITS;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = emulate_rdpmc, .sa_flags = SA_SIGINFO},
              NULL);
    return counter->page;
}

/* A fault with its signal blocked would end the process. */
int pthread_sigmask(int how, const sigset_t *given, sigset_t *before)
{
    sigset_t set;
    if (given && getenv("STANDIN_RDPMC")) {
        set = *given;
        sigdelset(&set, SIGSEGV);
        given = &set;
    }
    return REAL(pthread_sigmask)(how, given, before);
}
#endif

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
        const int frees_counters = counter->copies == 1 && counter->hardware;
        if (counter->copies == 1)
            counter->page = NULL;
        __sync_fetch_and_sub(&counter->copies, 1);
        if (frees_counters)
            schedule();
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
