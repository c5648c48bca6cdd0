#include "wrappers/process/unmeasured.h"

#include "core/messages.h"
#include "core/process.h"
#include "core/quiet.h"
#include "support/preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*function)(void *), void *argument, void *module);

/* The program may change its environment, so these are kept from the start. */
static char folder[PATH_MAX];
static uint64_t first_stamp;
static atomic_bool is_watching;

static bool is_bystander(void)
{
    return is_watching && process.state == PROCESS_WAITING && getpid() == process.pid;
}

static void look_for_results(void *unused)
{
    (void)unused;
    if (launch_folder_stamp(folder) == first_stamp)
        message_print("nothing was measured: the command has ended with no new result in %s. "
                      "Shells, launchers and "
                      "system tools that the command does not name are left out, as are static "
                      "and setuid programs and those that start without LD_PRELOAD",
                      folder);
}

void unmeasured_exit(void)
{
    if (is_bystander() && atomic_exchange(&is_watching, false))
        errand_run(look_for_results, NULL);
}

static void on_main_thread_exit(void *unused)
{
    (void)unused;
    unmeasured_exit();
}

void unmeasured_watch(void)
{
    const char *pid = getenv("INST_RUN_PID"), *stamp = getenv("INST_RUN_STAMP"),
               *output = getenv("INST_OUTPUT");
    if (process.state != PROCESS_WAITING || !pid || !stamp || !output ||
        strtol(pid, NULL, 10) != process.pid)
        return;
    snprintf(folder, sizeof folder, "%s", output);
    first_stamp = strtoull(stamp, NULL, 16);
    is_watching = true;
    /* exit() runs this before the exit handlers, in which many tools close standard error. */
    __cxa_thread_atexit_impl(on_main_thread_exit, NULL, &__dso_handle);
}

struct successor {
    const char *path;
    char *const *environment;
};

static void look_at_successor(void *argument)
{
    const struct successor *next = argument;
    /* Shells try each folder of PATH in turn. */
    const bool is_file = next->path && strchr(next->path, '/');
    if (is_file && access(next->path, X_OK) != 0)
        return;
    /* Any other tool may be starting a loader of its own, as Valgrind does. */
    const bool is_the_users = is_shell_or_prefix(path_basename(process.arguments[0]));
    const char *obstacle = is_file && is_the_users ? preload_obstacle(next->path) : NULL;
    if (!obstacle && !preload_is_in(next->environment))
        obstacle = "starts without inst's LD_PRELOAD, so it runs unmeasured unless instcc built "
                   "it; put inst run after what clears the environment";
    if (obstacle && atomic_exchange(&is_watching, false))
        message_print("%s %s", next->path ? next->path : "the program", obstacle);
}

void unmeasured_exec(const char *path, char *const *environment)
{
    if (is_bystander())
        errand_run(look_at_successor, &(struct successor){path, environment});
}
