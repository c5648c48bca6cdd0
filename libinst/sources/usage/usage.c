/* What the kernel keeps for every process anyway: CPU time, faults, queueing and migrations. What
 * was used before the program began, by loading and by inst's own start, is left out. */
#include "core/source.h"
#include "core/threads.h"
#include "support/task_files.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

struct thread_usage {
    uint64_t running, queued, migrations;
};

static struct {
    _Atomic uint64_t running, queued, migrations;
} ended;

enum { CPU_TIME, SYSTEM_TIME, QUEUED_TIME, UNWATCHED_TIME, PAGE_FAULTS, MIGRATIONS, COLUMN_COUNT };
#define OF_RANK(name, unit)                                                                        \
    {                                                                                              \
        name, unit, COMBINE_SUM, COLUMN_OF_PROCESS, false, false,                                  \
            "it is only known for a whole rank that ended in order", NULL                          \
    }
static const struct column columns[COLUMN_COUNT] = {
    [CPU_TIME] = OF_RANK("cpu_time", "s"),
    [SYSTEM_TIME] = OF_RANK("system_time", "s"),
    [QUEUED_TIME] = OF_RANK("queued_time", "s"),
    /* The CPU time of threads that entered no region. */
    [UNWATCHED_TIME] = OF_RANK("unwatched_time", "s"),
    [PAGE_FAULTS] = OF_RANK("page_faults", "events"),
    [MIGRATIONS] = OF_RANK("migrations", "events"),
};
static const struct table table = {"usage", 0, columns, COLUMN_COUNT};

static double at_start[COLUMN_COUNT];

static bool add_thread(pid_t id, struct thread_usage *usage)
{
    char text[1024];
    const char *at = text;
    if (!task_file_read(id, "/schedstat", text, sizeof text))
        return false;
    usage->running += task_file_number(&at);
    usage->queued += task_file_number(&at);
    if (task_file_read(id, "/sched", text, sizeof text) && (at = strstr(text, "se.nr_migrations")))
        usage->migrations += task_file_number(&at);
    return true;
}

static void thread_stop(struct thread *self)
{
    struct thread_usage usage = {0};
    add_thread(self->id, &usage);
    ended.running += usage.running;
    ended.queued += usage.queued;
    ended.migrations += usage.migrations;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* What needs a file per thread is only read if `thorough`. */
static void read_totals(double values[COLUMN_COUNT], bool thorough)
{
    struct rusage process;
    getrusage(RUSAGE_SELF, &process);
    values[SYSTEM_TIME] = seconds(process.ru_stime);
    values[CPU_TIME] = seconds(process.ru_utime) + values[SYSTEM_TIME];
    values[PAGE_FAULTS] = (double)(process.ru_minflt + process.ru_majflt);
    struct thread_usage usage = {ended.running, ended.queued, ended.migrations};
    for (const struct thread *thread = threads_newest(); thorough && thread; thread = thread->next)
        if (thread->id)
            add_thread(thread->id, &usage);
    const bool known = thorough && usage.running;
    values[QUEUED_TIME] = known ? 1e-9 * (double)usage.queued : NAN;
    values[MIGRATIONS] = known ? (double)usage.migrations : NAN;
    values[UNWATCHED_TIME] = known ? values[CPU_TIME] - 1e-9 * (double)usage.running : NAN;
}

static void program_begins(void)
{
    read_totals(at_start, true);
}

static void emit(const struct snapshot *snapshot)
{
    double values[COLUMN_COUNT];
    read_totals(values, snapshot->is_last);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        values[i] -= at_start[i];
    journal_put_values(snapshot->writer, journal_put_table(snapshot->writer, &table), &table, NULL,
                       values);
}

static struct source source = {
    .name = "usage", .thread_stop = thread_stop, .program_begins = program_begins, .emit = emit};
SOURCE(source);
