/* The ways out of a process that skip exit handlers. */
#include "runtime/runtime.h"
#include "wrappers/next.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

enum way_out { WAY_EXIT, WAY_EXECVE, WAY_EXECV, WAY_EXECVP, WAY_EXECVPE, WAY_FEXECVE, WAY_COUNT };
static const char *const names[WAY_COUNT] = {"_exit",  "execve",  "execv",
                                             "execvp", "execvpe", "fexecve"};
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

EXPORTED int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    session_end(ENDING_EXEC, 0);
    return ((__typeof__(execvpe) *)real(WAY_EXECVPE))(file, arguments, environment);
}

EXPORTED int fexecve(int program, char *const arguments[], char *const environment[])
{
    session_end(ENDING_EXEC, 0);
    return ((__typeof__(fexecve) *)real(WAY_FEXECVE))(program, arguments, environment);
}

/* The array is on the stack, since these too are called after vfork. */
static int exec_listed(enum way_out way, const char *file, const char *first, va_list rest)
{
    va_list counting;
    size_t count = 1;
    va_copy(counting, rest);
    for (const char *word = first; word; word = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char *arguments[count];
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    return way == WAY_EXECVE  ? execve(file, arguments, va_arg(rest, char *const *))
           : way == WAY_EXECV ? execv(file, arguments)
                              : execvp(file, arguments);
}

#define LISTED(name, way)                                                                          \
    EXPORTED int name(const char *file, const char *first, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        const int status = exec_listed(way, file, first, rest);                                    \
        va_end(rest);                                                                              \
        return status;                                                                             \
    }

LISTED(execl, WAY_EXECV)
LISTED(execle, WAY_EXECVE)
LISTED(execlp, WAY_EXECVP)
