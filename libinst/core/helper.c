/* Programs call exit() from signal handlers that have interrupted malloc, so starting the helper
 * allocates nothing. That rules out posix_spawn's file actions. */
#include "core/helper.h"

#include "core/pages.h"
#include "core/quiet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000, CLONE_STACK = 64 * 1024 };

/* glibc's own entry, which sanitizers do not take for a fork. */
int libc_clone(int (*function)(void *), void *stack, int flags, void *argument,
               ...) __asm__("__clone");

struct job {
    char *const *command;
    int output;
    _Alignas(16) char stack[CLONE_STACK];
    char *environment[];
};

static int become_command(void *argument)
{
    const struct job *job = argument;
    /* By way of a third number, in case it is one of these already and so closes on exec. */
    const long output = syscall(SYS_fcntl, job->output, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    syscall(SYS_dup3, output, STDOUT_FILENO, 0);
    syscall(SYS_dup3, output, STDERR_FILENO, 0);
    syscall(SYS_execve, job->command[0], job->command, job->environment);
    return 127;
}

/* The program must not hear of a child that it never started, but must still hear of its own. */
static void drop_signal_of_child(void)
{
    sigset_t child;
    siginfo_t other = {0};
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    if (waitid(P_ALL, 0, &other, WEXITED | WSTOPPED | WNOHANG | WNOWAIT) != 0 || !other.si_pid)
        sigtimedwait(&child, NULL, &(struct timespec){0});
}

static bool read_to_end(int input, struct text *output)
{
    char block[4096];
    for (int ready; (ready = poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1,
                                  PATIENCE_MILLISECONDS));) {
        const ssize_t length = ready > 0 ? read(input, block, sizeof block) : -1;
        if (length == 0 || (length < 0 && errno != EINTR))
            return length == 0;
        if (output && length > 0)
            text_add_bytes(output, block, (size_t)length);
    }
    return false;
}

bool helper_run(char *const *command, struct text *output)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const size_t size = sizeof(struct job) + (count + 2) * sizeof(char *);
    struct job *job = pages_reserve(size);
    int ends[2], status = 0;
    if (!job || pipe2(ends, O_CLOEXEC) != 0) {
        pages_free(job, size);
        return false;
    }
    job->command = command;
    job->output = ends[1];
    job->environment[0] = "INST_DISABLE=1";
    for (size_t i = 0, kept = 1; i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD="))
            job->environment[kept++] = environ[i];
    /* The child keeps this mask, so that none of the program's handlers runs in it. */
    struct quiet saved;
    quiet_begin(&saved);
    const pid_t pid =
        libc_clone(become_command, job->stack + CLONE_STACK, CLONE_VM | CLONE_VFORK | SIGCHLD, job);
    /* The errand's end unblocks it. */
    sigaddset(&saved.mask, SIGCHLD);
    quiet_end(&saved);
    pages_free(job, size);
    close(ends[1]);
    const bool has_ended = pid > 0 && read_to_end(ends[0], output);
    close(ends[0]);
    /* Where SIGCHLD is ignored there is no status, and the output has to speak for itself. */
    while (has_ended && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    drop_signal_of_child();
    return has_ended && status == 0;
}
