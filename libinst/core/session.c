#include "core/session.h"

#include "core/attach.h"
#include "core/checkers.h"
#include "core/diversion.h"
#include "core/ending.h"
#include "core/flusher.h"
#include "core/heap.h"
#include "core/messages.h"
#include "core/modules.h"
#include "core/pages.h"
#include "core/rank.h"
#include "core/settings.h"
#include "core/shortcut.h"
#include "core/signals.h"
#include "core/snapshot.h"
#include "core/source.h"
#include "core/stacks.h"
#include "core/timeline.h"
#include "counters/papi_api.h"
#include "support/clock.h"
#include "support/descriptors.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only the start allocates in a way that can fail like this, and on one thread. */
static jmp_buf out_of_memory;

static void give_up(void)
{
    longjmp(out_of_memory, 1);
}

/* Nor do libpfm and the loader take every failure well. */
static bool has_room_to_start(void)
{
    const size_t room = (size_t)16 << 20;
    void *pages = pages_reserve(room);
    pages_free(pages, room);
    return pages != NULL;
}

static bool start(void)
{
    clock_start();
    costs_calibrate();
    launch_identify(&process.launch);
    rank_start();
    if (papi_open())
        diversion_add(papi.pfm_initialize);
    const struct settings *settings = settings_read();
    const struct sizes bare = {sizeof(struct cell), sizeof(struct lane), sizeof(struct thread), 0};
    if (!settings || !sources_start(settings, bare))
        return false;
    shortcuts_start(settings->is_exact ? 0 : settings->budget);
    make_folders(process.folder);
    modules_refresh();
    timeline_start();
    snapshots_start();
    ending_start();
    struct thread *self = paths_start() ? thread_attach_first() : NULL;
    if (!self)
        return false;
    flusher_start();
    rank_set_setup_time(clock_seconds_since_start());
    /* From here on a deadly signal writes a snapshot, so that no journal is left empty. */
    process.has_journal = true;
    /* The first snapshot comes before the program's region, to stay out of its counts. */
    if (snapshot_write_running())
        return true;
    process.has_journal = false;
    message_print("cannot write to %s: %s; the program runs on unmeasured", process.folder,
                  strerror(errno));
    return false;
}

static void try_to_start(void *succeeded)
{
    checker_ignore_leaks(true);
    diversion_begin();
    /* The program may have set a locale with decimal commas by now. */
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), theirs = uselocale(plain);
    out_of_memory_hook = give_up;
    if (setjmp(out_of_memory))
        message_print("memory ran out; the program runs on unmeasured");
    else if (!has_room_to_start())
        give_up();
    else
        *(bool *)succeeded = start();
    out_of_memory_hook = NULL;
    uselocale(theirs);
    if (plain)
        freelocale(plain);
    diversion_end();
    checker_ignore_leaks(false);
}

static void begin_program(struct thread *self)
{
    struct quiet saved;
    quiet_begin(&saved);
    signal_stack_lend(self->stacks);
    signals_follow_stacks();
    EACH_SOURCE (source, program_begins)
        source->program_begins();
    thread_begin_program(self);
    timeline_begin();
    process.state = PROCESS_ON;
    quiet_end(&saved);
}

/* Returns whether the session is on. */
static bool wake(void)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    static THREAD_LOCAL bool is_starter;
    if (process.state != PROCESS_WAITING || is_starter || getpid() != process.pid)
        return process.state == PROCESS_ON;
    is_starter = true;
    pthread_mutex_lock(&starting);
    if (process.state == PROCESS_WAITING) {
        bool succeeded = false;
        signals_start();
        errand_run(try_to_start, &succeeded);
        if (succeeded)
            begin_program(this_thread);
        else if (this_thread)
            thread_release(this_thread);
        if (!succeeded)
            process.state = PROCESS_OFF;
    }
    pthread_mutex_unlock(&starting);
    return process.state == PROCESS_ON;
}

struct thread *session_attach(void)
{
    if (thread_is_barred() || !wake())
        return NULL;
    return this_thread ? this_thread : thread_attach(NULL);
}

void session_note_libraries(void)
{
    if (process.state != PROCESS_ON)
        return;
    struct quiet saved;
    quiet_begin(&saved);
    sources_tick();
    modules_refresh();
    quiet_end(&saved);
}

static void step_aside_in_child(void)
{
    struct quiet saved;
    quiet_begin(&saved);
    process.state = PROCESS_OFF;
    process.has_journal = false;
    this_thread = NULL;
    heap_reset_in_child();
    signals_leave_child();
    signal_stack_take_back();
    descriptors_close_all();
    quiet_end(&saved);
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

bool session_is_disabled(void)
{
    const char *disable = getenv("INST_DISABLE");
    return disable && *disable && strcmp(disable, "0") != 0;
}

bool session_load(char **arguments)
{
    if (!arguments || !arguments[0] || session_is_disabled()) {
        process.state = PROCESS_OFF;
        return false;
    }
    const char *objection = checker_objection();
    if (objection) {
        message_print_plainly(objection);
        process.state = PROCESS_OFF;
        return false;
    }
    process.arguments = arguments;
    process.pid = getpid();
    process.state = PROCESS_WAITING;
    messages_start();
    pthread_atfork(NULL, NULL, step_aside_in_child);
    ending_register();
    flusher_watch_main_thread();
    return true;
}

void session_begin(void)
{
    if (!is_bystander(process.arguments))
        wake();
}
