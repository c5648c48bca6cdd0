/* The measurement of this process, from start to seal. */
#ifndef INST_RUNTIME_SESSION_H
#define INST_RUNTIME_SESSION_H

#include "counters/node_counter.h"
#include "counters/plan.h"
#include "counters/sampler.h"
#include "runtime/runtime.h"
#include "support/launch.h"

#include <stdatomic.h>

enum session_state {
    SESSION_UNLOADED,
    SESSION_WAITING, /* for a first region, which a shell or filter never has */
    SESSION_ON,
    SESSION_OFF,
};

enum { MAX_NOTES = 32 };

struct session {
    /* Read on the hot path, and fixed once the session is on. */
    bool counts, rotates, samples, exact;
    size_t width; /* of a meter's totals */
    double budget;
    int64_t started_at;
    int64_t read_cost;  /* ticks for one counter read */
    int64_t affordable; /* ticks of work that pay for a pair of reads */

    double entry_cost;   /* ticks for entering and leaving a region, reads aside */
    uint64_t *footprint; /* per event: what a read itself counts */
    struct plan *plan;

    _Atomic int32_t state;
    pid_t pid;
    struct launch launch;
    char **arguments;
    char *folder, *journal_path, *definitions, *inst_command;
    bool folder_is_default;
    struct strings facts; /* keys and values in turn */
    struct sampled_event sampled[MAX_SAMPLED_EVENTS];
    size_t sampled_count;
    struct node_counter **node_counters; /* per event */
    double started, setup_time;
    _Atomic int32_t rank, size, mpi_started, mpi_finalized, largest_team;
    const char *_Atomic notes[MAX_NOTES];
    const char *_Atomic hosts;
};
extern struct session session __attribute__((visibility("hidden")));

/* Starts a waiting session. Returns whether the session is on. */
bool session_wake(void);
/* Reads the INST_ variables, and plans what to count. */
void configure(void);

#endif
