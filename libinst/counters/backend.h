/* A way to count a set of events at once, on the calling thread. */
#ifndef INST_COUNTERS_BACKEND_H
#define INST_COUNTERS_BACKEND_H

#include "counters/code.h"

enum {
    MAX_SET_EVENTS = 32,
    MAX_OPEN_SETS = 1024, /* in a process */
};

/* Nanoseconds of a thread's running in which an enabled group had counters, and had none. */
struct group_times {
    uint64_t counted, missed;
};

struct counter_set {
    size_t count;
    int handles[MAX_SET_EVENTS];
    /* Once started: the kernel's group that has just these events, in order, or else -1. */
    int32_t leader;
    int32_t any_leader; /* of PAPI's group, also if a preset makes it larger */
    bool is_software;
    bool is_behind;           /* some events can be read no more, and keep their last values */
    struct group_times times; /* as of the last read, if kernel_times_groups() */
};

struct backend {
    const char *name;
    /* On failure nothing stays open. */
    bool (*open)(struct counter_set *set, const struct event_code *const *codes, size_t count);
    bool (*start)(struct counter_set *set);
    void (*stop)(struct counter_set *set);
    bool (*read)(struct counter_set *set, long long *values);
    /* A slower read, where read() may be off by a multiple of the counters' range; or else NULL. */
    bool (*read_whole)(struct counter_set *set, long long *values);
    /* From another thread, for a set without a `leader`; or NULL. It leaves the values of events
     * that only their own thread can read. */
    bool (*peek)(const struct counter_set *set, long long *values);
    void (*close)(struct counter_set *set);
    /* After the thread's last set is closed. */
    void (*forget_thread)(void);
};

extern const struct backend papi_backend, kernel_backend;

#endif
