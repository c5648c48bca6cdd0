#include "runtime/session.h"

#include "journal/reader.h"
#include "runtime/counting.h"
#include "runtime/quiet.h"
#include "runtime/region.h"
#include "runtime/samples.h"
#include "runtime/snapshot.h"
#include "runtime/usage.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct session session;

/* Only the start allocates in a way that can fail like this, and on one thread. */
static jmp_buf out_of_memory;

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

void session_warn(const char *format, ...)
{
    if (session.launch.rank != 0)
        return;
    char line[4096] = "inst: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + strlen(line), sizeof line - strlen(line) - 1, format, arguments);
    va_end(arguments);
    const size_t length = strlen(line);
    line[length] = '\n';
    const ssize_t unchecked = write(STDERR_FILENO, line, length + 1);
    (void)unchecked;
}

void session_note(const char *text)
{
    for (size_t i = 0; i < MAX_NOTES; i++) {
        const char *there = PEEK(session.notes[i]);
        if (there == text ||
            (!there && atomic_compare_exchange_strong(&session.notes[i], &there, text)) ||
            there == text)
            return;
    }
}

void session_mpi_started(int32_t rank, int32_t size)
{
    if (size > 0) {
        session.rank = rank;
        session.size = size;
    }
    session.mpi_started = true;
}

bool session_wants_hosts(void)
{
    return session.state == SESSION_ON && session.size > 1 && launch_leads_node(&session.launch) &&
           !session.hosts;
}

void session_set_hosts(const char *hosts)
{
    session.hosts = hosts;
}

void session_mpi_finalized(void)
{
    session.mpi_finalized = true;
}

static bool start(void)
{
    clock_start();
    session.started = clock_calendar();
    launch_identify(&session.launch);
    session.rank = session.launch.rank;
    session.size = session.launch.size;
    configure();
    if (!session.plan)
        return false;
    make_folders(session.folder);
    journal_writer_init(&session.writer, session.journal_path,
                        launch_leads_node(&session.launch) ? session.definitions : NULL,
                        random_id(), session.rank);
    struct thread *self = paths_start() ? thread_attach_main() : NULL;
    if (!self)
        return false;
    counting_calibrate(self);
    flusher_start();
    fatal_watch_all();
    session.setup_time = clock_seconds_since_start();
    /* The first snapshot comes before the program's region, to stay out of its counts. */
    if (snapshot_write(ENDING_UNKNOWN, 0)) {
        usage_start();
        session.started_at = clock_ticks();
        region_begin_program(self);
        return true;
    }
    session_warn("cannot write to %s: %s; the program runs on unmeasured", session.folder,
                 strerror(errno));
    thread_release(self);
    return false;
}

bool session_wake(void)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_starter;
    if (session.state != SESSION_WAITING || is_starter)
        return session.state == SESSION_ON;
    struct quiet saved;
    quiet_begin(&saved);
    is_starter = true;
    pthread_mutex_lock(&starting);
    if (session.state == SESSION_WAITING) {
        /* The program may have set a locale with decimal commas by now. */
        const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), theirs = uselocale(plain);
        out_of_memory_hook = give_up;
        if (setjmp(out_of_memory))
            session.state = SESSION_OFF;
        else
            session.state = start() ? SESSION_ON : SESSION_OFF;
        uselocale(theirs);
        freelocale(plain);
    }
    pthread_mutex_unlock(&starting);
    quiet_end(&saved);
    return session.state == SESSION_ON;
}

/* A child of fork or vfork must not end its parent's measurement. */
static bool is_measured_process(void)
{
    return session.state == SESSION_ON && getpid() == session.pid;
}

void session_end(enum ending ending, int32_t code)
{
    if (!is_measured_process())
        return;
    struct quiet saved;
    quiet_begin(&saved);
    if (ending == ENDING_EXIT && session.mpi_started && !session.mpi_finalized)
        ending = ENDING_UNFINALIZED;
    region_settle(ending == ENDING_EXIT);
    if (!snapshot_write(ending, code) && ending == ENDING_EXIT)
        session.write_error = errno;
    quiet_end(&saved);
}

void session_note_libraries(void)
{
    if (!is_measured_process())
        return;
    struct quiet saved;
    quiet_begin(&saved);
    modules_refresh_within_loader();
    samples_sort_all();
    quiet_end(&saved);
}

static void seal(void)
{
    const size_t neighbours =
        launch_ranks_to_await(&session.launch, session.mpi_finalized ? session.size : 0);
    if (!journal_is_complete(session.journal_path, neighbours))
        return;
    /* The launcher may kill a rank that lingers, and its output with it. */
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    /* If this fails the journal stays, and serves as well. */
    helper_run((char *[]){session.inst_command, "seal", session.journal_path, NULL}, NULL);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    if (!is_measured_process())
        return;
    modules_refresh();
    session_end(ENDING_EXIT, status & 0xff);
    struct quiet saved;
    quiet_begin(&saved);
    if (session.write_error)
        session_warn("cannot write to %s: %s; earlier snapshots are kept", session.folder,
                     strerror(session.write_error));
    else if (session.folder_is_default)
        session_warn("results are in %s; see them with inst merge", session.folder);
    seal();
    quiet_end(&saved);
}

static void step_aside_in_child(void)
{
    modules_unlock();
    session.state = SESSION_OFF;
    this_thread = NULL;
}

/* Under `inst run` the preload lands in every process. Shells and launchers, and system tools
 * that the command does not name, are only measured if they turn out to have regions. */
static bool is_bystander(char **arguments)
{
    char path[4096] = "";
    const char *named = getenv("INST_RUN_WORDS");
    if (!named || readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return false;
    launch_forward_from_within(path_basename(path), arguments);
    if (is_launcher(path_basename(path)) || is_shell_or_prefix(path_basename(path)))
        return true;
    const bool is_system_tool = starts_with(path, "/usr/bin/") || starts_with(path, "/bin/") ||
                                starts_with(path, "/usr/sbin/") || starts_with(path, "/sbin/") ||
                                starts_with(path, "/usr/lib/") ||
                                starts_with(path, "/usr/libexec/");
    const bool runs_named_script = arguments[1] && is_one_of(path_basename(arguments[1]), named) &&
                                   access(arguments[1], X_OK) == 0;
    return is_system_tool && !is_one_of(path_basename(arguments[0]), named) && !runs_named_script;
}

__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    const char *disable = getenv("INST_DISABLE");
    if (count < 1 || (disable && *disable && strcmp(disable, "0") != 0)) {
        session.state = SESSION_OFF;
        return;
    }
    session.arguments = arguments;
    session.pid = getpid();
    session.state = SESSION_WAITING;
    pthread_atfork(modules_lock, modules_unlock, step_aside_in_child);
    on_exit(on_process_exit, NULL);
    const int error = errno;
    if (!is_bystander(arguments))
        session_wake();
    errno = error;
}
