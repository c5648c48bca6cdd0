/* A source is one kind of thing that is measured: counters, samples, OpenMP, MPI, the kernel's
 * accounts. It registers itself with SOURCE(), asks for room of its own in each cell, lane and
 * thread, and writes tables that describe themselves. Nothing else has to know of it.
 *
 * Every function is optional. Those from `tick` on must be safe in a signal handler, and may run on
 * two threads at once. */
#ifndef INST_CORE_SOURCE_H
#define INST_CORE_SOURCE_H

#include "format/writer.h"

struct cell;
struct lane;
struct settings;
struct thread;

/* Zeroed bytes that follow a cell, lane or thread. The source sets the size, by its `start`. */
struct room {
    size_t size, offset;
};

static inline void *room_in(const void *holder, const struct room *room)
{
    return (char *)holder + room->offset;
}

/* One lane's figures for one path, in ticks. Each includes its children's. */
struct row {
    bool exists;
    uint32_t flags; /* enum row_flag */
    uint64_t calls;
    double time, waited, overhead;
};

struct snapshot {
    struct journal_writer *writer;
    bool is_last;
    int64_t now;
    uint32_t path_count, lane_count; /* later ones are left for the next snapshot */
    const uint32_t *threads;         /* each lane's number in reports */
    void *scratch;                   /* `scratch_per_path` bytes for each path, for emit_lane() */
};

/* Where a longjmp or an exception lands. Either may be 0. */
struct landing {
    int64_t mark;    /* what was begun after this is over */
    uintptr_t frame; /* and so is what lies below this on the stack */
};

static inline bool landing_skips(struct landing landing, int64_t began_at, uintptr_t frame)
{
    return (landing.mark && began_at > landing.mark) || (frame && frame < landing.frame);
}

struct source {
    const char *name;
    struct room per_region, per_lane, per_thread;
    size_t scratch_per_path;

    /* False if the source cannot do without what it lacks; nothing is measured then. */
    bool (*start)(const struct settings *settings);
    /* On the thread itself. The first thread's start is followed by `program_begins`. */
    void (*thread_start)(struct thread *self);
    void (*thread_stop)(struct thread *self);
    void (*program_begins)(void);
    /* Whether a stopped thread's record may be used again. */
    bool (*is_done_with)(const struct thread *thread);
    /* These two are for calls that will never return. */
    void (*jump)(struct thread *self, struct landing landing);
    void (*cut_short)(struct thread *self, struct cell *cell);

    /* A few times a second, before a snapshot, and before a library is loaded. */
    void (*tick)(void);
    /* The most seconds that may pass before the next. */
    double (*patience)(void);
    /* Adds what the core cannot know to a row whose cell has been entered. */
    void (*amend_row)(const struct lane *lane, const struct cell *cell, int64_t now,
                      struct row *row);
    /* `rows` is by path. */
    void (*emit_lane)(const struct snapshot *snapshot, const struct lane *lane,
                      const struct row *rows);
    void (*emit)(const struct snapshot *snapshot);

    /* For the time axis: a table BY(INTERVAL), and its columns as of now. One that is summed is a
     * running total; any other is its extreme since the last call. One thread calls at a time. */
    const struct table *axis;
    void (*read_axis)(double *values);
};

/* The linker gathers the sources, so they are known before any constructor has run. */
#define SOURCE(source)                                                                             \
    static struct source *const registered __attribute__((section("inst_sources"), used)) =        \
        &(source)
extern struct source *const __start_inst_sources[] HIDDEN, *const __stop_inst_sources[] HIDDEN;

#define EACH_SOURCE(source, function)                                                              \
    for (struct source *const *at_ = __start_inst_sources, *(source);                              \
         at_ < __stop_inst_sources && ((source) = *at_); at_++)                                    \
        if ((source)->function)

/* Starts them all, and lays their rooms out behind holders of these sizes. */
struct sizes {
    size_t cell, lane, thread, scratch_per_path;
};
bool sources_start(const struct settings *settings, struct sizes bare);
/* With the rooms. */
const struct sizes *sources_sizes(void);
void sources_tick(void);

#endif
