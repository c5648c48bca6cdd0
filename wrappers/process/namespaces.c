/* Calls for which inst's thread must be away. The kernel refuses some changes of namespace to a
 * process with two threads. glibc makes a change of user on every thread, and aborts if one of them
 * lacks the caller's capabilities. */
#include "core/flusher.h"
#include "wrappers/process/process.h"
#include "wrappers/wrappers.h"

#include <sched.h>

static void forward(void *argument)
{
    struct call *call = argument;
    call_set_word(call, 0, call_forward(call));
}

static struct outcome call_alone(struct call *call)
{
    flusher_step_aside(forward, call);
    return call_return(call_word(call, 0));
}

/* No thread can be started after CLONE_NEWPID, so the flusher stays unless it is in the way. */
struct outcome process_unshare(struct call *call, size_t first)
{
    const word in_the_way = CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM | CLONE_FILES;
    return call_word(call, first) & in_the_way ? call_alone(call) : call_pass(call);
}

struct outcome process_setns(struct call *call, size_t first)
{
    const unsigned kinds = (unsigned)call_word(call, first + 1);
    const unsigned harmless =
        CLONE_NEWNET | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWPID | CLONE_NEWCGROUP;
    return !kinds || (kinds & ~harmless) ? call_alone(call) : call_pass(call);
}

static struct outcome on_unshare(struct call *call)
{
    return process_unshare(call, 0);
}

static struct outcome on_setns(struct call *call)
{
    return process_setns(call, 0);
}

#define ALONE(name)                                                                                \
    {                                                                                              \
        name, call_alone, NULL                                                                     \
    }

const struct wrapper namespace_wrappers[] = {{"unshare", on_unshare, NULL},
                                             {"setns", on_setns, NULL},
                                             ALONE("setuid"),
                                             ALONE("seteuid"),
                                             ALONE("setreuid"),
                                             ALONE("setresuid"),
                                             ALONE("setgid"),
                                             ALONE("setegid"),
                                             ALONE("setregid"),
                                             ALONE("setresgid"),
                                             ALONE("setgroups"),
                                             ALONE("initgroups"),
                                             {0}};
