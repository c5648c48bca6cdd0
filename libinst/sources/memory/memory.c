/* The resident size of the process: its peak, its course, and the limit on it.
 *
 * getrusage() is cheap and needs no descriptor, but its figure survives exec, and so may be the
 * launcher's. Once it has grown it is the program's own. Until then only /proc can tell. */
#include "core/source.h"
#include "sources/memory/limit.h"
#include "support/task_files.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { PEAK, SUMMED_PEAK, LIMIT, COLUMN_COUNT };
#define WHOLE "it is only known for a whole rank, and needs /proc unless it grew past its launcher"
static struct column columns[COLUMN_COUNT] = {
    [PEAK] = {"peak_memory", "bytes", COMBINE_MAX, COLUMN_OF_PROCESS, false, true, WHOLE, NULL},
    [SUMMED_PEAK] = {"summed_peak_memory", "bytes", COMBINE_SUM, COLUMN_OF_PROCESS, false, false,
                     WHOLE, NULL},
    [LIMIT] = {"memory_limit", "bytes", COMBINE_SUM, COLUMN_OF_NODE, false, true, NULL, NULL},
};
static const struct table table = {"memory", 0, columns, COLUMN_COUNT};
static const struct table axis = {"memory_intervals", BY(INTERVAL), columns, 1};

static double at_start, limit, page_size;
static int32_t sizes; /* the handle of its statm file */
static _Atomic double largest_seen = NAN;

static double peak_since_fork(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

static double peak_since_exec(void)
{
    char text[8192];
    task_file_read(kernel_thread_id(), "/status", text, sizeof text);
    const char *at = strstr(text, "\nVmHWM:");
    return at ? 1024 * (double)task_file_number(&at) : NAN;
}

static bool start(const struct settings *settings)
{
    (void)settings;
    limit = memory_limit(&columns[LIMIT].absence);
    page_size = (double)sysconf(_SC_PAGESIZE);
    sizes = task_file_keep(kernel_thread_id(), "/statm");
    return true;
}

static void program_begins(void)
{
    at_start = peak_since_fork();
}

/* A new peak counts even if it fell between two readings. */
static void read_axis(double *values)
{
    static double last_peak;
    const double peak = peak_since_fork();
    uint64_t pages;
    *values = task_file_second_number(sizes, &pages) && pages ? page_size * (double)pages : NAN;
    if (peak > fmax(at_start, last_peak))
        *values = fmax(*values, peak);
    last_peak = peak;
    largest_seen = fmax(largest_seen, *values);
}

static void emit(const struct snapshot *snapshot)
{
    double peak = peak_since_fork();
    if (peak <= at_start)
        peak = snapshot->is_last ? peak_since_exec() : NAN;
    peak = fmax(peak, largest_seen);
    journal_put_values(snapshot->writer, journal_put_table(snapshot->writer, &table), &table, NULL,
                       (double[]){peak, peak, limit});
}

static struct source source = {.name = "memory",
                               .start = start,
                               .program_begins = program_begins,
                               .emit = emit,
                               .axis = &axis,
                               .read_axis = read_axis};
SOURCE(source);
