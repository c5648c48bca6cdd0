/* What the kernel keeps for the whole process, and how much of that no measured thread accounts
 * for. What was used before the program began, by loading and by inst's own start, is left out. */
#include "core/rest.h"
#include "core/threads.h"
#include "sources/usage/accounts.h"
#include "support/clock.h"
#include "support/task_files.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum {
    CPU_TIME,
    SYSTEM_TIME,
    QUEUED_TIME,
    UNWATCHED_TIME,
    CHILDREN_TIME,
    STORED_BYTES,
    PAGE_FAULTS,
    MIGRATIONS,
    COLUMN_COUNT
};
#define OF_RANK(name, unit, listed, absence)                                                       \
    {                                                                                              \
        name, unit, COMBINE_SUM, COLUMN_OF_PROCESS, false, listed, absence, NULL                   \
    }
#define WHOLE "it is only known for a whole rank"
static const struct column columns[COLUMN_COUNT] = {
    [CPU_TIME] = OF_RANK("cpu_time", "s", true, WHOLE),
    [SYSTEM_TIME] = OF_RANK("system_time", "s", true, WHOLE),
    [QUEUED_TIME] = OF_RANK("queued_time", "s", true,
                            WHOLE ", and needs its threads' schedstat files in /proc"),
    [UNWATCHED_TIME] = OF_RANK("unwatched_time", "s", true, WHOLE),
    [CHILDREN_TIME] = OF_RANK("children_time", "s", true, WHOLE),
    /* Pages that it and its children made dirty, however they did. */
    [STORED_BYTES] = OF_RANK("stored_bytes", "bytes", false, WHOLE),
    [PAGE_FAULTS] = OF_RANK("page_faults", "events", false, WHOLE),
    [MIGRATIONS] =
        OF_RANK("migrations", "events", false, WHOLE " that ended in order, and needs /proc"),
};
static const struct table table = {"usage", 0, columns, COLUMN_COUNT};
static const struct table axis = {"usage_intervals", BY(INTERVAL), columns, SYSTEM_TIME + 1};

/* A thread that ends sooner has hardly moved, and is not worth a file. */
enum { BRIEF_NANOSECONDS = 20000000 };

static double at_start[COLUMN_COUNT];
static _Atomic uint64_t ended_migrations;

static double migrations_of(pid_t id)
{
    char text[1024];
    const char *at =
        task_file_read(id, "/sched", text, sizeof text) ? strstr(text, "se.nr_migrations") : NULL;
    return at ? (double)task_file_number(&at) : NAN;
}

static void thread_stop(struct thread *self)
{
    if (clock_thread_nanoseconds() > BRIEF_NANOSECONDS)
        ended_migrations += (uint64_t)fmax(0, migrations_of(self->id));
}

static double all_migrations(void)
{
    double sum = NAN;
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next) {
        const double more = thread->id ? migrations_of(thread->id) : NAN;
        sum = isnan(more) ? sum : fmax(0, sum) + more;
    }
    return sum + (double)ended_migrations;
}

/* The kernel adds a child to its parent's account only once it has been waited for. */
static double time_of_running_children(void)
{
    double sum = 0;
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next) {
        char text[4096];
        const char *at = text;
        if (!thread->id || !task_file_read(thread->id, "/children", text, sizeof text))
            continue;
        clockid_t clock;
        struct timespec used;
        for (pid_t child; (child = (pid_t)task_file_number(&at));)
            if (clock_getcpuclockid(child, &clock) == 0 && clock_gettime(clock, &used) == 0)
                sum += (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    }
    return sum;
}

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* What needs a file per thread is only read if `thorough`. */
static void read_process(double values[COLUMN_COUNT], bool thorough)
{
    struct rusage own, children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    values[SYSTEM_TIME] = seconds(own.ru_stime);
    values[CPU_TIME] = seconds(own.ru_utime) + values[SYSTEM_TIME];
    values[CHILDREN_TIME] = seconds(children.ru_utime) + seconds(children.ru_stime) +
                            (thorough ? time_of_running_children() : 0);
    values[STORED_BYTES] = 512 * (double)(own.ru_oublock + children.ru_oublock);
    values[PAGE_FAULTS] = (double)(own.ru_minflt + own.ru_majflt);
    values[MIGRATIONS] = thorough ? all_migrations() : NAN;
}

static void program_begins(void)
{
    read_process(at_start, true);
}

static void read_axis(double *totals)
{
    double values[COLUMN_COUNT];
    read_process(values, false);
    for (size_t i = 0; i < axis.column_count; i++)
        totals[i] = values[i] - at_start[i];
}

static void emit(const struct snapshot *snapshot)
{
    double values[COLUMN_COUNT] = {0}, watched = flusher_cpu_time();
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        double account[ACCOUNT_COUNT];
        accounts_of_lane(lane, account);
        watched += account[ACCOUNT_CPU];
        values[QUEUED_TIME] += account[ACCOUNT_QUEUED];
    }
    read_process(values, snapshot->is_last);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        values[i] = values[i] < at_start[i] ? 0 : values[i] - at_start[i];
    values[UNWATCHED_TIME] = fmax(0, values[CPU_TIME] - watched);
    journal_put_values(snapshot->writer, journal_put_table(snapshot->writer, &table), &table, NULL,
                       values);
}

static struct source source = {.name = "usage",
                               .thread_stop = thread_stop,
                               .program_begins = program_begins,
                               .emit = emit,
                               .axis = &axis,
                               .read_axis = read_axis};
SOURCE(source);
