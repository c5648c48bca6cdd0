/* What the wrappers call. Every function here is harmless when inst is not measuring. */
#ifndef INST_RUNTIME_RUNTIME_H
#define INST_RUNTIME_RUNTIME_H

#include "format/layout.h"

struct cell;

/* Called once, as the library is loaded. False if inst is to stay out of this process. */
bool session_load(char **arguments);
/* Starts measuring, unless this is a process that is only measured once it has a region. */
void session_begin(void);
/* Whether this process is measured. A child of fork or vfork must not act for its parent. */
bool session_is_ours(void);

/* A `frame` is an address on the stack that lives as long as the call, or 0. It tells which calls
 * an exception has left. */

/* Enters the MPI call whose name is this static string. NULL if it is not being measured. */
struct cell *mpi_call_begin(const char *name, uintptr_t frame);
void mpi_call_end(struct cell *call);
/* After mpi_call_end(), on the same thread. */
void mpi_call_add_bytes(struct cell *call, uint64_t bytes);
void session_mpi_started(int32_t rank, int32_t size);
void session_mpi_finalized(void);
/* Whether this process should find out the launch's nodes, for session_set_hosts() to keep. */
bool session_wants_hosts(void);
void session_set_hosts(const char *hosts);

/* `frame` and `call_site` tell which open functions an exception or longjmp has left. */
void function_begin(const void *function, uintptr_t frame, const void *call_site);
void function_end(const void *function);

/* One parallel region, as its master shows it to the team. It changes as little as it can from
 * one entry to the next, so that it stays in the workers' caches. */
struct team {
    void *reductions; /* libgomp reads the first word of a reduction's data */
    void (*function)(void *);
    void *data;
    void *runtime; /* the wrapper's own */
    struct slot *master;
    const struct path *path;
    uint32_t depth, weight;
    size_t group; /* the master's, and its rotation's deadline */
    int64_t overdue_at;
};

/* The master calls begin and end around the whole; each thread, master included, calls the member
 * functions around its share. `code` names the region. NULL if it is not being measured. */
struct team *team_begin(const void *code, bool is_return_address, uintptr_t frame);
void team_end(const struct team *team);
/* False if this thread is not measured; team_member_end() is then not to be called. Only the
 * master's `size` is used. */
bool team_member_begin(const struct team *team, uint32_t number, uint32_t size);
void team_member_end(const struct team *team);

/* Around a barrier or lock. Call the end only if the begin returned true. */
bool wait_begin(uintptr_t frame);
void wait_end(void);
/* Around a task, which is work even when a waiting thread runs it. NULL if it needs no end. */
struct cell *task_begin(void);
void task_end(struct cell *interrupted);

/* Records a remark for the report; `text` must be static. */
void session_note(const char *text);
/* Records the loaded libraries, and which of them the samples so far belong to. */
void session_note_libraries(void);

/* A moment that a longjmp may come back to. */
int64_t jump_mark(void);
/* Ends what this thread has begun since the mark, or in frames below `frame`. Either may be 0. */
void jump_taken(int64_t mark, uintptr_t frame);

#endif
