/* LLVM's and Intel's runtimes, through OMPT. The few types and numbers used here are fixed by the
 * OpenMP 5 standard; GCC ships no header for them. */
#include "wrappers/openmp/gomp.h"

#include <dlfcn.h>
#include <stdlib.h>

enum callback {
    ON_PARALLEL_BEGIN = 3,
    ON_PARALLEL_END = 4,
    ON_TASK_SCHEDULE = 6,
    ON_IMPLICIT_TASK = 7,
    ON_SYNC_WAIT = 16,
    ON_MUTEX_ACQUIRE = 26,
    ON_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1, TASK_INITIAL = 1, PARALLEL_LEAGUE = 0x40000000 };
enum {
    SYNC_IMPLICIT_BARRIER = 2,
    SYNC_TASKWAIT = 5, /* the kinds below it are all barriers */
    SYNC_WORKSHARE_BARRIER = 8,
    SYNC_CLOSING_BARRIER = 9,
};
enum { TASK_COMPLETE = 1, TASK_CANCEL = 3, TASK_DETACH = 4 };
enum { MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };

/* The runtime keeps one word for the tool with each region and task. Low bits tell ours apart. */
typedef uintptr_t tool_word;
enum {
    HOLDS_TEAM = 1,        /* an implicit task that has not reached its closing barrier */
    HOLDS_INTERRUPTED = 2, /* an explicit task that a waiting thread took up */
    IS_WAITING = 4,
    TAGS = 7,
};

struct tool {
    int (*initialize)(void *(*look_up)(const char *), int device, tool_word *data);
    void (*finalize)(tool_word *data);
    tool_word data;
};

static void *untagged(tool_word word)
{
    return (void *)(word & ~(tool_word)TAGS);
}

/* OMPT names a region by its return address, which is in the wrong function after a tail call.
 * So the outlined function is noted on the way in. */
static THREAD_LOCAL const void *forked;

static struct outcome on_fork_call(struct call *call)
{
    forked = (const void *)call_word(call, 2);
    return call_pass(call);
}

const struct wrapper ompt_wrappers[] = {{"__kmpc_fork_call", on_fork_call, NULL}, {0}};

static void on_parallel_begin(tool_word *task, const void *frame, tool_word *region,
                              unsigned requested, int flags, const void *code)
{
    (void)task, (void)frame;
    /* A worker that already served a team stays that team's, and so cannot lead one of its own. */
    if ((flags & PARALLEL_LEAGUE) && requested > 1)
        note_add("the program has a teams construct; teams after the first may be missing");
    const void *key = forked ? forked : code;
    struct team *team =
        gomp_is_starting || (flags & PARALLEL_LEAGUE) || !key ? NULL : team_begin(key, !forked, 0);
    forked = NULL;
    if (team && team->data != code)
        team->data = (void *)code;
    *region = (tool_word)team;
}

static void on_parallel_end(tool_word *region, tool_word *task, int flags, const void *code)
{
    (void)task, (void)flags, (void)code;
    if (*region)
        team_end(untagged(*region));
}

static void end_share(tool_word *task)
{
    if (*task & HOLDS_TEAM)
        team_member_end(untagged(*task));
    *task = 0;
}

static void on_implicit_task(int scope, tool_word *region, tool_word *task, unsigned size,
                             unsigned number, int flags)
{
    if (flags & TASK_INITIAL)
        return;
    if (scope == SCOPE_BEGIN)
        *task = region && *region && team_member_begin(untagged(*region), number, size)
                    ? *region | HOLDS_TEAM
                    : 0;
    else if (number == 0)
        end_share(task); /* a team of one has no barrier */
}

/* Before LLVM 19 a loop's barrier and the closing one have the same kind. The closing one has no
 * address on a worker, and the region's own on the master. */
static bool is_closing_barrier(int kind, const struct team *team, const void *code)
{
    return kind == SYNC_CLOSING_BARRIER ||
           (kind == SYNC_IMPLICIT_BARRIER && (!code || code == team->data));
}

static void set_waiting(tool_word *task, bool begins, enum wait_kind kind, const void *code)
{
    if (begins && wait_begin(kind, 0))
        *task |= IS_WAITING;
    if (!begins && (*task & IS_WAITING)) {
        *task &= ~(tool_word)IS_WAITING;
        wait_end(kind, code);
    }
}

static void on_sync_wait(int kind, int scope, tool_word *region, tool_word *task, const void *code)
{
    (void)region;
    if (!task)
        return;
    if (scope == SCOPE_BEGIN && (*task & HOLDS_TEAM) &&
        is_closing_barrier(kind, untagged(*task), code))
        end_share(task);
    else
        set_waiting(task, scope == SCOPE_BEGIN,
                    kind < SYNC_TASKWAIT || kind == SYNC_WORKSHARE_BARRIER ? WAIT_BARRIER
                                                                           : WAIT_OTHER,
                    NULL);
}

static THREAD_LOCAL tool_word mutex_wait;

static void on_mutex_acquire(int kind)
{
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        set_waiting(&mutex_wait, true, WAIT_LOCK, NULL);
}

static void on_mutex_acquired(int kind, uint64_t id, const void *code)
{
    (void)id;
    set_waiting(&mutex_wait, false, kind == MUTEX_ORDERED ? WAIT_ORDERED : WAIT_CRITICAL, code);
}

static void on_task_schedule(tool_word *prior, int status, tool_word *next)
{
    const bool has_finished =
        status == TASK_COMPLETE || status == TASK_CANCEL || status == TASK_DETACH;
    /* An untied task also leaves at each scheduling point, to a task that is not waiting within it.
     */
    if (prior && (*prior & HOLDS_INTERRUPTED) && !(*prior & IS_WAITING) &&
        (has_finished || !next || (*next & IS_WAITING))) {
        task_end(untagged(*prior));
        *prior = 0;
    } else if (!has_finished && next && !*next) {
        struct cell *interrupted = task_begin();
        *next = interrupted ? (tool_word)interrupted | HOLDS_INTERRUPTED : 0;
    }
}

static int initialize(void *(*look_up)(const char *), int device, tool_word *data)
{
    (void)device, (void)data;
    int (*set_callback)(int, void *) = look_up("ompt_set_callback");
    set_callback(ON_PARALLEL_BEGIN, on_parallel_begin);
    set_callback(ON_PARALLEL_END, on_parallel_end);
    set_callback(ON_IMPLICIT_TASK, on_implicit_task);
    set_callback(ON_SYNC_WAIT, on_sync_wait);
    set_callback(ON_TASK_SCHEDULE, on_task_schedule);
    set_callback(ON_MUTEX_ACQUIRE, on_mutex_acquire);
    set_callback(ON_MUTEX_ACQUIRED, on_mutex_acquired);
    return 1;
}

static void finalize(tool_word *data)
{
    (void)data;
}

EXPORTED struct tool *ompt_start_tool(unsigned version, const char *runtime);
struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool tool = {initialize, finalize, 0};
    /* A runtime takes one tool, and the user's own comes first. */
    __typeof__(ompt_start_tool) *other = dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tool *theirs = other ? other(version, runtime) : NULL;
    if (!theirs && !getenv("OMP_TOOL_LIBRARIES"))
        return &tool;
    note_add("another OMPT tool was in use, so regions of LLVM's OpenMP runtime were not measured");
    return theirs;
}
