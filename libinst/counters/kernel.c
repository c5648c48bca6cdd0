#include "counters/kernel.h"

#include "counters/sysfs.h"
#include "support/descriptors.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name

const struct generic_event generic_events[] = {
    {"perf::CYCLES", "PAPI_TOT_CYC", "Cycles", HARDWARE(CPU_CYCLES)},
    {"perf::INSTRUCTIONS", "PAPI_TOT_INS", "Instructions retired", HARDWARE(INSTRUCTIONS)},
    {"perf::REF-CYCLES", "PAPI_REF_CYC", "Cycles at the nominal frequency",
     HARDWARE(REF_CPU_CYCLES)},
    {"perf::BRANCHES", "PAPI_BR_INS", "Branches", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"perf::BRANCH-MISSES", "PAPI_BR_MSP", "Mispredicted branches", HARDWARE(BRANCH_MISSES)},
    {"perf::CACHE-REFERENCES", NULL, "Requests to an outer cache, usually the last",
     HARDWARE(CACHE_REFERENCES)},
    {"perf::CACHE-MISSES", NULL, "Misses in an outer cache, usually the last",
     HARDWARE(CACHE_MISSES)},
    {"perf::TASK-CLOCK", NULL, "Nanoseconds on a CPU", SOFTWARE(TASK_CLOCK)},
    {"perf::CPU-CLOCK", NULL, "Nanoseconds on a CPU, by its own clock", SOFTWARE(CPU_CLOCK)},
    {"perf::PAGE-FAULTS", NULL, "Page faults", SOFTWARE(PAGE_FAULTS)},
    {"perf::MINOR-FAULTS", NULL, "Page faults served from memory", SOFTWARE(PAGE_FAULTS_MIN)},
    {"perf::MAJOR-FAULTS", NULL, "Page faults that needed I/O", SOFTWARE(PAGE_FAULTS_MAJ)},
    {"perf::CONTEXT-SWITCHES", NULL, "Context switches", SOFTWARE(CONTEXT_SWITCHES)},
    {"perf::CPU-MIGRATIONS", NULL, "Moves to another CPU", SOFTWARE(CPU_MIGRATIONS)},
};
const size_t generic_event_count = COUNT_OF(generic_events);

static const char *after(const char *name, const char *start)
{
    if (!start || strncasecmp(name, start, strlen(start)) != 0)
        return NULL;
    const char *rest = name + strlen(start);
    return !*rest || (*rest == ':' && !rest[strspn(rest, ":uk=01")]) ? rest : NULL;
}

const struct generic_event *generic_event_find(const char *name, struct event_code *code)
{
    for (size_t i = 0; i < generic_event_count; i++) {
        const struct generic_event *event = &generic_events[i];
        const char *modifiers =
            after(name, event->name) ? after(name, event->name) : after(name, event->preset);
        if (!modifiers)
            continue;
        code->has_kernel = true;
        code->software = event->type == PERF_TYPE_SOFTWARE;
        code->is_clock = code->software && event->config <= PERF_COUNT_SW_TASK_CLOCK;
        code->kernel_only = code->software && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                               event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
        code->kernel = (struct kernel_code){event->type,
                                            {event->config},
                                            strstr(modifiers, "u=0") != NULL,
                                            code->kernel_only || strstr(modifiers, "k=1")};
        return event;
    }
    return NULL;
}

void kernel_describe(const struct kernel_code *code, struct perf_event_attr *attributes)
{
    *attributes = (struct perf_event_attr){.size = sizeof *attributes,
                                           .type = code->type,
                                           .config = code->config[0],
                                           .config1 = code->config[1],
                                           .config2 = code->config[2],
                                           .exclude_user = code->skips_user,
                                           .exclude_kernel = !code->counts_kernel,
                                           .exclude_hv = !code->counts_kernel};
}

int32_t kernel_open_for(struct perf_event_attr *attributes, pid_t task, int32_t cpu, int32_t leader)
{
    const int group = leader < 0 ? -1 : descriptor_pin(leader);
    descriptors_opening_begin();
    const long number = leader >= 0 && group < 0 ? -1
                                                 : syscall(SYS_perf_event_open, attributes, task,
                                                           cpu, group, PERF_FLAG_FD_CLOEXEC);
    if (leader >= 0)
        descriptor_unpin(leader);
    const int32_t handle = descriptor_keep((int)number);
    descriptors_opening_end();
    if (handle >= 0)
        descriptor_note_counter(handle, leader >= 0, !attributes->disabled);
    return handle;
}

int32_t kernel_open(struct perf_event_attr *attributes, int32_t cpu, int32_t leader)
{
    return kernel_open_for(attributes, cpu < 0 ? 0 : -1, cpu, leader);
}

static bool times_groups;

bool kernel_times_groups(void)
{
    static bool is_known;
    if (!is_known) {
        times_groups = sysfs_has_core_types();
        is_known = true;
    }
    return times_groups;
}

int32_t kernel_open_grouped(struct perf_event_attr *attributes, pid_t task, int32_t cpu,
                            int32_t leader)
{
    if (kernel_times_groups() && (attributes->read_format & PERF_FORMAT_GROUP))
        attributes->read_format |= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    return kernel_open_for(attributes, task, cpu, leader);
}

static void set_close(struct counter_set *set)
{
    while (set->count)
        descriptor_close(set->handles[--set->count]);
}

static bool set_open(struct counter_set *set, const struct event_code *const *codes, size_t count)
{
    for (set->count = 0; set->count < count; set->count++) {
        struct perf_event_attr attributes;
        kernel_describe(&codes[set->count]->kernel, &attributes);
        attributes.read_format = PERF_FORMAT_GROUP;
        /* A pinned group that loses its counters fails to read, where another would count on in
         * part. */
        attributes.disabled = attributes.pinned = set->count == 0;
        set->handles[set->count] =
            kernel_open_grouped(&attributes, 0, -1, set->count ? set->handles[0] : -1);
        if (set->handles[set->count] < 0) {
            set_close(set);
            return false;
        }
    }
    return true;
}

static bool set_start(struct counter_set *set)
{
    set->leader = set->handles[0];
    return descriptor_control(set->handles[0], PERF_EVENT_IOC_ENABLE, 0) == 0;
}

static void set_stop(struct counter_set *set)
{
    descriptor_control(set->handles[0], PERF_EVENT_IOC_DISABLE, 0);
}

__attribute__((noinline)) static ssize_t read_timed(int32_t leader, uint64_t *words, size_t size,
                                                    struct group_times *times)
{
    struct {
        uint64_t count, enabled, running, values[2 * MAX_SET_EVENTS];
    } group;
    const ssize_t length = descriptor_read(leader, &group, sizeof group);
    if (length <= 0)
        return length;
    const size_t kept = (size_t)length - 2 * sizeof *words;
    if (kept < sizeof *words || kept > size)
        return 0;
    *times = (struct group_times){group.running, group.enabled - group.running};
    words[0] = group.count;
    memcpy(words + 1, group.values, kept - sizeof *words);
    return (ssize_t)kept;
}

ssize_t kernel_read_words(int32_t leader, uint64_t *words, size_t size, struct group_times *times)
{
    return UNLIKELY(times_groups) ? read_timed(leader, words, size, times)
                                  : descriptor_read(leader, words, size);
}

bool kernel_read_group(int32_t leader, size_t count, long long *values, struct group_times *times)
{
    uint64_t group[1 + MAX_SET_EVENTS];
    const size_t size = (1 + count) * sizeof *group;
    if (kernel_read_words(leader, group, size, times) != (ssize_t)size || group[0] != count)
        return false;
    memcpy(values, group + 1, count * sizeof *values);
    return true;
}

static bool set_read(struct counter_set *set, long long *values)
{
    return kernel_read_group(set->handles[0], set->count, values, &set->times);
}

static void nothing_to_forget(void)
{
}

const struct backend kernel_backend = {.name = "kernel",
                                       .open = set_open,
                                       .start = set_start,
                                       .stop = set_stop,
                                       .read = set_read,
                                       .close = set_close,
                                       .forget_thread = nothing_to_forget};

int kernel_try(const struct kernel_code *code)
{
    const struct event_code event = {.kernel = *code}, *codes[] = {&event};
    struct counter_set set;
    long long value;
    if (!set_open(&set, codes, 1))
        return errno;
    const bool counts = set_start(&set) && set_read(&set, &value);
    set_close(&set);
    return counts ? 0 : EBUSY;
}
