#include "runtime/usage.h"

#include "format/writer.h"
#include "support/descriptors.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct thread_usage {
    uint64_t running, queued, migrations;
};

static struct {
    _Atomic uint64_t running, queued, migrations;
} ended;
static _Atomic uint64_t allowed_cpus[CPU_SETSIZE / 64];
static _Atomic int32_t node_cpus;

void usage_thread_started(void)
{
    cpu_set_t set;
    uint64_t words[COUNT_OF(allowed_cpus)];
    if (!node_cpus)
        node_cpus = (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (sched_getaffinity(0, sizeof set, &set) != 0)
        return;
    memcpy(words, &set, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        allowed_cpus[i] |= words[i];
}

/* Neither snprintf nor strtoul is safe in a signal handler. */
static bool read_task_file(pid_t id, const char *name, char *text, size_t size)
{
    char path[64] = "/proc/self/task/", *at = path + strlen(path);
    for (pid_t unit = 1000000000; unit; unit /= 10)
        if (id >= unit)
            *at++ = (char)('0' + id / unit % 10);
    memcpy(at, name, strlen(name) + 1);
    descriptors_opening_begin();
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    descriptors_opening_end();
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static uint64_t next_number(const char **at)
{
    uint64_t number = 0;
    for (*at += strcspn(*at, "0123456789"); **at >= '0' && **at <= '9'; (*at)++)
        number = number * 10 + (uint64_t)(**at - '0');
    return number;
}

static bool add_thread(pid_t id, struct thread_usage *usage)
{
    char text[1024];
    const char *at = text;
    if (!read_task_file(id, "/schedstat", text, sizeof text))
        return false;
    usage->running += next_number(&at);
    usage->queued += next_number(&at);
    if (read_task_file(id, "/sched", text, sizeof text) && (at = strstr(text, "se.nr_migrations")))
        usage->migrations += next_number(&at);
    return true;
}

void usage_thread_ended(const struct thread *self)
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

enum { U_cpu_time, U_system_time, U_queued_time, U_unwatched_time, U_page_faults, U_migrations };
static void fill_totals(struct rank_record *record, double *out, bool thorough)
{
    struct rusage process;
    getrusage(RUSAGE_SELF, &process);
    out[U_system_time] = seconds(process.ru_stime);
    out[U_cpu_time] = seconds(process.ru_utime) + out[U_system_time];
    out[U_page_faults] = (double)(process.ru_minflt + process.ru_majflt);
    record->node_cpus = node_cpus;
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < COUNT_OF(allowed_cpus); i++) {
        const uint64_t word = allowed_cpus[i];
        record->cpus += __builtin_popcountll(word);
        hash = hash_bytes(hash, &word, sizeof word);
    }
    record->cpu_set = (int32_t)(hash & INT32_MAX);
    struct thread_usage usage = {ended.running, ended.queued, ended.migrations};
    for (const struct thread *thread = threads_newest(); thorough && thread; thread = thread->next)
        if (thread->id)
            add_thread(thread->id, &usage);
    const bool known = thorough && usage.running;
    out[U_queued_time] = known ? 1e-9 * (double)usage.queued : NAN;
    out[U_migrations] = known ? (double)usage.migrations : NAN;
    out[U_unwatched_time] = known ? out[U_cpu_time] - 1e-9 * (double)usage.running : NAN;
}

static double at_start[6];

void usage_start(void)
{
    fill_totals(&(struct rank_record){0}, at_start, true);
}

#define USAGE(name, unit)                                                                          \
    {                                                                                              \
        name, unit, COMBINE_SUM, COLUMN_OF_PROCESS, false, false,                                  \
            "it is only known for a whole rank that ended in order"                                \
    }
void usage_fill(struct journal_writer *writer, struct rank_record *record, bool thorough)
{
    static const struct column columns[] = {
        USAGE("cpu_time", "s"),         USAGE("system_time", "s"),
        USAGE("queued_time", "s"),      USAGE("unwatched_time", "s"),
        USAGE("page_faults", "events"), USAGE("migrations", "events")};
    static const struct table table = {"usage", 0, columns, 6};
    double out[6];
    fill_totals(record, out, thorough);
    for (size_t i = 0; i < 6; i++)
        out[i] -= at_start[i];
    journal_put_values(writer, journal_put_table(writer, &table), &table, NULL, out);
}
