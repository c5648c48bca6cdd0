/* The kernel's perf_event interface: its generic events, and opening any. */
#ifndef INST_COUNTERS_KERNEL_H
#define INST_COUNTERS_KERNEL_H

#include "counters/backend.h"

struct generic_event {
    const char *name;   /* as libpfm has it */
    const char *preset; /* the PAPI preset that means the same, or NULL */
    const char *description;
    uint32_t type;
    uint64_t config;
};
extern const struct generic_event generic_events[];
extern const size_t generic_event_count;

/* Takes the name or the preset, in any case and with libpfm's :u and :k modifiers. */
const struct generic_event *generic_event_find(const char *name, struct event_code *code);

struct perf_event_attr;
void kernel_describe(const struct kernel_code *code, struct perf_event_attr *attributes);
/* A handle of support/descriptors.h, as `leader` is, or -1 with errno. A `cpu` of -1 follows the
 * calling thread. */
int32_t kernel_open(struct perf_event_attr *attributes, int32_t cpu, int32_t leader);
int32_t kernel_open_for(struct perf_event_attr *attributes, pid_t task, int32_t cpu,
                        int32_t leader);
/* Counts the event for a moment. Returns 0, an errno, or EBUSY if it never got a counter. */
int kernel_try(const struct kernel_code *code);

/* Whether groups keep their times. They do where there are several kinds of core, since on a kind
 * that is not its own even a pinned group stops without a word. The first call is not thread-safe.
 */
bool kernel_times_groups(void);
/* Like kernel_open_for(), but if groups keep their times, PERF_FORMAT_GROUP comes with them. */
int32_t kernel_open_grouped(struct perf_event_attr *attributes, pid_t task, int32_t cpu,
                            int32_t leader);
/* Like read() of such a group, but any times go to `times` and not into `words`. */
ssize_t kernel_read_words(int32_t leader, uint64_t *words, size_t size, struct group_times *times);
/* From any thread. False unless the group has that many events. */
bool kernel_read_group(int32_t leader, size_t count, long long *values, struct group_times *times);

#endif
