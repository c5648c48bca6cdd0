/* The ways out of a process that skip exit handlers. These are also called after vfork. */
#include "core/ending.h"
#include "core/signals.h"
#include "wrappers/process/process.h"
#include "wrappers/process/unmeasured.h"
#include "wrappers/wrappers.h"

#include <stdlib.h>
#include <unistd.h>

struct outcome process_exit(struct call *call, size_t first)
{
    int status;
    unmeasured_exit();
    ending_record(ENDING_EXIT, (int32_t)(call_word(call, first) & 0xff));
    if (ending_is_past(&status))
        call_set_word(call, first, (word)status);
    return call_pass(call);
}

static struct outcome on_exit_at_once(struct call *call)
{
    return process_exit(call, 0);
}

static struct outcome on_quick_exit(struct call *call)
{
    ending_quick_exit_begins((int)call_word(call, 0));
    return call_pass(call);
}

struct outcome process_exec(struct call *call, size_t path, size_t environment)
{
    unmeasured_exec(path == NO_INDEX ? NULL : (const char *)call_word(call, path),
                    environment == NO_INDEX ? environ : (char **)call_word(call, environment));
    ending_expect(ENDING_EXEC, 0);
    const word result = call_forward(call);
    ending_did_not_come();
    return call_return(result);
}

/* The positions of an exec function's words. */
static const struct exec_words {
    size_t path, environment;
} like_execv = {0, NO_INDEX}, like_execve = {0, 2}, like_fexecve = {NO_INDEX, 2},
  like_execveat = {NO_INDEX, 3};

static struct outcome on_exec(struct call *call)
{
    const struct exec_words *words = call_detail(call);
    return process_exec(call, words->path, words->environment);
}

/* Nothing can follow a call with any number of words. If it fails, snapshots resume by themselves.
 */
static struct outcome on_listed_exec(struct call *call)
{
    ending_expect(ENDING_EXEC, 0);
    return call_pass(call);
}

/* The measured process leaves within this call, and its child carries on. */
static struct outcome on_daemon(struct call *call)
{
    ending_record(ENDING_EXIT, 0);
    return call_pass(call);
}

/* Where SIGABRT is ignored, the C library restores the default itself. */
static struct outcome on_abort(struct call *call)
{
    if (signal_is_ignored(SIGABRT))
        ending_expect(ENDING_SIGNAL, SIGABRT);
    return call_pass(call);
}

const struct wrapper exit_wrappers[] = {
    {"_exit", on_exit_at_once, NULL},      {"_Exit", on_exit_at_once, NULL},
    {"quick_exit", on_quick_exit, NULL},   {"execve", on_exec, &like_execve},
    {"execveat", on_exec, &like_execveat}, {"execv", on_exec, &like_execv},
    {"execvp", on_exec, &like_execv},      {"execvpe", on_exec, &like_execve},
    {"fexecve", on_exec, &like_fexecve},   {"execl", on_listed_exec, NULL},
    {"execle", on_listed_exec, NULL},      {"execlp", on_listed_exec, NULL},
    {"daemon", on_daemon, NULL},           {"abort", on_abort, NULL},
    {"__assert_fail", on_abort, NULL},     {0}};
