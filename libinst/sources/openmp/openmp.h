/* Parallel regions, and the waiting and tasks within them. Harmless when inst is not measuring.
 *
 * A member's cell runs from the start of its share to the end. The closing barrier gets no
 * reading: its wait is the team's elapsed time, which the master keeps, less the member's own. */
#ifndef INST_SOURCES_OPENMP_OPENMP_H
#define INST_SOURCES_OPENMP_OPENMP_H

#include "core/probes.h"
#include "format/calls.h"

/* One parallel region, as its master shows it to the team. It changes as little as it can from
 * one entry to the next, so that it stays in the workers' caches. */
struct team {
    void *reductions; /* libgomp reads the first word of a reduction's data */
    void (*function)(void *);
    void *data;
    void *runtime; /* the wrapper's own */
    struct lane *master;
    struct cell *lead; /* the master's */
    const struct path *path;
    struct lap_boards *boards;
    uint32_t depth;
    struct team_draw draw;
};

/* A `frame` is an address on the stack that lives as long as the call, or 0. It tells which calls
 * an exception has left. */

/* The master calls begin and end around the whole; each thread, master included, calls the member
 * functions around its share. `code` names the region. NULL if it is not being measured. */
struct team *team_begin(const void *code, bool is_return_address, uintptr_t frame);
void team_end(const struct team *team);
/* False if this thread is not measured; team_member_end() is then not to be called. Only the
 * master's `size` is used. */
bool team_member_begin(const struct team *team, uint32_t number, uint32_t size);
void team_member_end(const struct team *team);

/* The first are those of `enum lock_construct`. A barrier is one for the whole team. */
enum wait_kind {
    WAIT_CRITICAL = CONSTRUCT_CRITICAL,
    WAIT_LOCK = CONSTRUCT_LOCK,
    WAIT_ORDERED = CONSTRUCT_ORDERED,
    WAIT_BARRIER,
    WAIT_OTHER,
};

/* Call the end only if the begin returned true. Only a lock needs its return address. */
bool wait_begin(enum wait_kind kind, uintptr_t frame);
void wait_end(enum wait_kind kind, const void *return_address);
/* Around a task, which is work even when a waiting thread runs it. NULL if it needs no end. */
struct cell *task_begin(void);
void task_end(struct cell *interrupted);

/* Whether a thread that the caller makes now is for its team. */
bool team_is_forming(void);

#endif
