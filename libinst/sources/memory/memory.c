/* The largest resident size of the process.
 *
 * getrusage() is cheap and needs no descriptor, but its figure survives exec, and so may be the
 * launcher's. Once it has grown it is the program's own. Until then only /proc can tell. */
#include "core/source.h"
#include "support/task_files.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct column columns[] = {
    {"peak_memory", "bytes", COMBINE_MAX, COLUMN_OF_PROCESS, false, true,
     "it is only known for a whole rank, and after a kill only if it grew past its launcher", NULL},
};
static const struct table table = {"memory", 0, columns, COUNT_OF(columns)};

static double at_start;

static double peak_since_fork(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

static double peak_since_exec(void)
{
    char text[8192];
    task_file_read((pid_t)syscall(SYS_gettid), "/status", text, sizeof text);
    const char *at = strstr(text, "\nVmHWM:");
    return at ? 1024 * (double)task_file_number(&at) : NAN;
}

static void program_begins(void)
{
    at_start = peak_since_fork();
}

static void emit(const struct snapshot *snapshot)
{
    double peak = peak_since_fork();
    if (peak <= at_start)
        peak = snapshot->is_last ? peak_since_exec() : NAN;
    journal_put_values(snapshot->writer, journal_put_table(snapshot->writer, &table), &table, NULL,
                       &peak);
}

static struct source source = {.name = "memory", .program_begins = program_begins, .emit = emit};
SOURCE(source);
