/* The ways out of a process that skip exit handlers. */
#include "runtime/runtime.h"
#include "wrappers/next.h"

#include <stdlib.h>
#include <unistd.h>

enum way_out { WAY_EXIT, WAY_EXECVE, WAY_EXECV, WAY_EXECVP, WAY_COUNT };
static const char *const names[WAY_COUNT] = {"_exit", "execve", "execv", "execvp"};
static void *_Atomic reals[WAY_COUNT];

static void *real(enum way_out way)
{
    return next_cached(&reals[way], names[way], NULL);
}

/* These are called after vfork and from signal handlers, where dlsym is not safe. */
__attribute__((constructor)) static void resolve_early(void)
{
    for (enum way_out way = 0; way < WAY_COUNT; way++)
        real(way);
}

EXPORTED void _exit(int status)
{
    session_end(ENDING_EXIT, status & 0xff);
    ((void (*)(int))real(WAY_EXIT))(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    session_end(ENDING_EXEC, 0);
    return ((__typeof__(execve) *)real(WAY_EXECVE))(path, arguments, environment);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    session_end(ENDING_EXEC, 0);
    return ((__typeof__(execv) *)real(WAY_EXECV))(path, arguments);
}

EXPORTED int execvp(const char *file, char *const arguments[])
{
    session_end(ENDING_EXEC, 0);
    return ((__typeof__(execvp) *)real(WAY_EXECVP))(file, arguments);
}
