/* Finds out whether an event really counts here, by counting it, and if not, why. */
#ifndef INST_COUNTERS_PROBE_H
#define INST_COUNTERS_PROBE_H

#include "counters/backend.h"
#include "support/countable.h"
#include "support/text.h"

struct probe_result {
    enum countable countable;
    struct event_code code;
    const struct backend *backend;
    char *cause; /* with the cure; NULL if countable. The caller frees it. */
};

void probe_event(const char *respelled, struct probe_result *result);
/* PAPI, or the kernel where PAPI does not know the processor. */
const struct backend *probe_main_backend(void);
/* Whether the events count at the same time. */
bool probe_set(const struct backend *backend, const struct event_code *const *codes, size_t count);
/* Why no hardware event can be counted, or NULL if some can. The caller frees it. */
char *probe_hardware_problem(void);
/* The cause and cure for perf_event_open's errno. The caller frees it. */
char *probe_explain(int cause, const struct event_code *code);
bool looks_like_tracepoint(const char *name);

#define NO_SUCH_TRACEPOINT                                                                         \
    "no such tracepoint can be seen; perf list shows them, where debugfs is mounted and may be "   \
    "read"
#define OUT_OF_DESCRIPTORS                                                                         \
    "out of file descriptors: each thread needs one per event; raise ulimit -n or count fewer "    \
    "events"
#define CLOSED_BY_PROGRAM                                                                          \
    "the program closed the counters' file descriptors with a bare system call; have it use "      \
    "close, closefrom or close_range"
#define NEVER_SCHEDULED                                                                            \
    "never scheduled: the NMI watchdog or another profiler holds the counters; stop it, or set "   \
    "kernel.nmi_watchdog=0"

#endif
