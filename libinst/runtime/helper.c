/* Runs the inst command for work that needs libraries the program must not get.
 *
 * Programs call exit() from signal handlers that have interrupted malloc, so starting the helper
 * allocates nothing. That rules out posix_spawn's file actions. */
#include "runtime/quiet.h"
#include "runtime/session.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000 };

/* NOLINTBEGIN(clang-analyzer-*): only system calls follow the vfork. */
static pid_t start_child(char *const *command, char *const *environment, int output)
{
    const pid_t pid = vfork();
    if (pid == 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
        syscall(SYS_execve, command[0], command, environment);
        syscall(SYS_exit, 127);
    }
    return pid;
}
/* NOLINTEND(clang-analyzer-*) */

static pid_t spawn(char *const *command, int output)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const size_t size = (count + 2) * sizeof(char *);
    char **environment = pages_alloc(size);
    if (!environment)
        return -1;
    environment[0] = "INST_DISABLE=1";
    for (size_t i = 0, kept = 1; i < count; i++)
        if (!starts_with(environ[i], "LD_PRELOAD="))
            environment[kept++] = environ[i];
    const pid_t pid = start_child(command, environment, output);
    pages_free(environment, size);
    return pid;
}

static bool read_to_end(int input, struct text *output)
{
    char block[4096];
    while (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, PATIENCE_MILLISECONDS) > 0) {
        const ssize_t length = read(input, block, sizeof block);
        if (length <= 0)
            return true;
        if (output)
            text_add_bytes(output, block, (size_t)length);
    }
    return false;
}

bool helper_run(char *const *command, struct text *output)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    /* The program's handler must not hear of a child that it never started. */
    struct sigaction theirs;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &theirs);
    const pid_t pid = spawn(command, ends[1]);
    close(ends[1]);
    if (pid > 0 && read_to_end(ends[0], output))
        waitpid(pid, &status, 0);
    close(ends[0]);
    /* Setting the default again discards the signal, which is pending while blocked. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigaction(SIGCHLD, &theirs, NULL);
    return status == 0;
}
