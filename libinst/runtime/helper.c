/* Runs the inst command for work that needs libraries the program must not get. */
#include "runtime/session.h"
#include "support/locate.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MILLISECONDS = 60000 };

static pid_t spawn(const struct strings *arguments, int output)
{
    struct strings command = {0}, environment = {0};
    char *program = locate_file(FOLDER_BIN, "inst");
    strings_add(&command, program);
    for (size_t i = 0; i < arguments->count; i++)
        strings_add(&command, arguments->items[i]);
    strings_add(&environment, "INST_DISABLE=1");
    for (char **setting = environ; setting && *setting; setting++)
        if (!starts_with(*setting, "LD_PRELOAD="))
            strings_add(&environment, *setting);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t pid;
    if (posix_spawn(&pid, program, &actions, NULL, command.items, environment.items) != 0)
        pid = -1;
    posix_spawn_file_actions_destroy(&actions);
    strings_clear(&command);
    strings_clear(&environment);
    free(program);
    return pid;
}

static bool read_to_end(int input, struct text *output)
{
    char block[4096];
    while (poll(&(struct pollfd){.fd = input, .events = POLLIN}, 1, PATIENCE_MILLISECONDS) > 0) {
        const ssize_t length = read(input, block, sizeof block);
        if (length <= 0)
            return true;
        text_add_bytes(output, block, (size_t)length);
    }
    return false;
}

bool helper_run(const struct strings *arguments, struct text *output)
{
    int ends[2], status = -1;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    /* The program's handler must not hear of a child that it never started. */
    struct sigaction theirs;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &theirs);
    const pid_t pid = spawn(arguments, ends[1]);
    close(ends[1]);
    if (pid > 0 && read_to_end(ends[0], output))
        waitpid(pid, &status, 0);
    close(ends[0]);
    /* Setting the default again discards the signal, which is pending while blocked. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigaction(SIGCHLD, &theirs, NULL);
    return status == 0;
}
