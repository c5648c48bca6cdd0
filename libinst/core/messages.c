#include "core/messages.h"
#include "core/process.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_ANCESTORS = 64 };

static struct stat first_stream;
static bool has_stream;
static pid_t run_pid;

/* The process that inst run became, or 0. */
static pid_t read_run_pid(void)
{
    const char *pid = getenv("INST_RUN_PID");
    return pid ? (pid_t)strtol(pid, NULL, 10) : 0;
}

static void put(const char *line)
{
    const ssize_t unchecked = write(STDERR_FILENO, line, strlen(line));
    (void)unchecked;
}

void message_print_plainly(const char *line)
{
    if (read_run_pid() == getpid())
        put(line);
}

void messages_start(void)
{
    run_pid = read_run_pid();
    has_stream = fstat(STDERR_FILENO, &first_stream) == 0;
}

static bool is_first_stream(const struct stat *status)
{
    return status->st_dev == first_stream.st_dev && status->st_ino == first_stream.st_ino;
}

struct proc_path {
    char text[48];
};

static struct proc_path proc_path(pid_t pid, const char *file)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/%s", (int)pid, file);
    return path;
}

/* Copies what follows the first `label` in the file, which the kernel hands out in whole lines. */
static bool find_in(pid_t pid, const char *file, const char *label, char rest[16])
{
    char block[8192];
    const char *found = NULL;
    const int input = open(proc_path(pid, file).text, O_RDONLY | O_CLOEXEC);
    for (ssize_t length; !found && (length = read(input, block, sizeof block - 1)) > 0;) {
        block[length] = '\0';
        found = strstr(block, label);
    }
    close(input);
    snprintf(rest, 16, "%.15s", found ? found + strlen(label) : "");
    return found != NULL;
}

/* A launcher or a shell only passes the stream on, unless the shell has redirected it. Any other
 * measured ancestor is the program, and what its children write is its own business. */
static bool is_started_by_program(void)
{
    bool is_launched = false;
    char rest[16];
    pid_t pid = getpid();
    for (int32_t generation = 0; generation < MOST_ANCESTORS && pid != run_pid; generation++) {
        char program[PATH_MAX] = "";
        struct stat stream;
        pid = find_in(pid, "status", "\nPPid:", rest) ? (pid_t)strtol(rest, NULL, 10) : 0;
        if (pid <= 0)
            break;
        if (readlink(proc_path(pid, "exe").text, program, sizeof program - 1) < 0)
            continue;
        if (is_launcher(path_basename(program)))
            is_launched = true;
        else if (find_in(pid, "maps", "/" INST_SONAME, rest) &&
                 (!is_shell_or_prefix(path_basename(program)) ||
                  (!is_launched &&
                   (stat(proc_path(pid, "fd/2").text, &stream) != 0 || !is_first_stream(&stream)))))
            return true;
    }
    /* An orphan, as the background job of a system() call is. */
    return run_pid && pid != run_pid && !is_launched && !process.launch.has_launcher;
}

void message_print(const char *format, ...)
{
    struct stat stream;
    if (process.launch.rank != 0 || !has_stream || fstat(STDERR_FILENO, &stream) != 0 ||
        !is_first_stream(&stream) || is_started_by_program())
        return;
    char line[4096] = "inst: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line) - 1, format, arguments);
    va_end(arguments);
    line[strlen(line)] = '\n';
    put(line);
}
