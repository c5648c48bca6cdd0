#include "core/flusher.h"

#include "core/checkers.h"
#include "core/ending.h"
#include "core/notes.h"
#include "core/process.h"
#include "core/quiet.h"
#include "core/rest.h"
#include "core/shortcut.h"
#include "core/snapshot.h"
#include "core/source.h"
#include "core/timeline.h"
#include "support/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Half of what a kill may cost: two seconds, or 1% of the run. */
#define LEAST_INTERVAL 1.0
#define INTERVAL_SHARE 0.005
#define LONGEST_REST 0.25

enum { OWN_STACK = 256 * 1024, PATIENCE_SECONDS = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t pauses;
static size_t stack_size;
static _Atomic uint32_t generation; /* a thread leaves when this is no longer its own */
static _Atomic pid_t thread_id;     /* 0 if there is none, and -1 until it has said */
static _Atomic double due = LEAST_INTERVAL;

/* Once the main thread has left, the flusher may be the last thread, and so run the exit handlers.
 */
static atomic_bool is_heir;
static sigset_t main_mask;

/* The main thread stays listed after it has left. Neither call takes a descriptor. */
static bool is_last_thread(void)
{
    char first;
    struct stat threads;
    if (stat("/proc/self/task", &threads) != 0)
        return is_heir;
    return threads.st_nlink <= 2 + 2 && readlink("/proc/self/exe", &first, 1) < 0 &&
           errno == ENOENT;
}

/* The program's threads have all left by the bare system call, which runs no handler. */
static void end_as_main_thread_did(void)
{
    char line[1024] = "";
    const ssize_t length = read(open("/proc/self/stat", O_RDONLY), line, sizeof line - 1);
    const char *last_field = length > 0 ? strrchr(line, ' ') : NULL;
    const int status = last_field ? (int)strtol(last_field, NULL, 10) : 0;
    ending_record(ENDING_EXIT, WEXITSTATUS(status));
    syscall(SYS_exit_group, WEXITSTATUS(status));
}

static void tick(void)
{
    sources_tick();
    timeline_advance(false);
    const double now = clock_seconds_since_start();
    if (now < due)
        return;
    due = now + (now * INTERVAL_SHARE > LEAST_INTERVAL ? now * INTERVAL_SHARE : LEAST_INTERVAL);
    /* A disk that is full now may not be later; the last snapshot reports a failure. */
    snapshot_write_running();
}

static void *flush_forever(void *argument)
{
    const uint32_t own = (uint32_t)(uintptr_t)argument;
    prctl(PR_SET_NAME, "inst-flusher");
    thread_id = kernel_thread_id(); /* after the name, which a sanitizer notes under its lock */
    while (generation == own && process.state != PROCESS_OFF) {
        if (process.state == PROCESS_ON)
            tick();
        if (is_last_thread()) {
            if (!is_heir)
                end_as_main_thread_did();
            sigset_t none;
            sigemptyset(&none);
            signals_drop_new(&none);
            pthread_sigmask(SIG_SETMASK, &main_mask, NULL);
            break;
        }
        shortcuts_pulse(fmin(LONGEST_REST, timeline_width()));
        rest(fmin(is_heir ? 0.05 : LONGEST_REST, timeline_next()), &generation, own);
    }
    return NULL;
}

static void wait_while(bool (*holds)(void))
{
    const double until = clock_seconds_since_start() + PATIENCE_SECONDS;
    while (holds() && clock_seconds_since_start() < until)
        clock_nap(20000);
}

static bool is_starting(void)
{
    return thread_id < 0;
}

static bool is_there(void)
{
    const pid_t id = thread_id;
    return id < 0 || (id && syscall(SYS_tgkill, process.pid, id, 0) == 0);
}

/* The thread inherits the caller's mask, which blocks every signal. */
static void create_thread(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    size_t usual = 0;
    if (is_heir)
        pthread_attr_getstacksize(&attributes, &usual);
    pthread_attr_setstacksize(&attributes, stack_size + usual);
    thread_id = -1;
    if (!checker_allows_thread() ||
        pthread_create(&thread, &attributes, flush_forever, (void *)(uintptr_t)generation) != 0) {
        thread_id = 0;
        note_add("no thread could be started for snapshots, so a SIGKILL would have lost more "
                 "of this run");
    }
    pthread_attr_destroy(&attributes);
    if (checker_locks_for_new_thread())
        wait_while(is_starting);
}

static void wait_until_gone(void)
{
    wait_while(is_there);
    /* Its id goes just before it is taken off the list of threads. */
    sched_yield();
}

static void pause_thread(void)
{
    struct quiet saved;
    quiet_begin(&saved);
    pthread_mutex_lock(&lock);
    pauses++;
    generation++;
    rest_interrupt();
    pthread_mutex_unlock(&lock);
    quiet_end(&saved);
    wait_until_gone();
}

static void resume_thread(void)
{
    struct quiet saved;
    quiet_begin(&saved);
    pthread_mutex_lock(&lock);
    if (--pauses == 0)
        create_thread();
    pthread_mutex_unlock(&lock);
    quiet_end(&saved);
}

struct lone_work {
    void (*function)(void *);
    void *argument;
    int error;
};

static void work_alone(void *argument)
{
    struct lone_work *work = argument;
    pause_thread();
    errno = work->error;
    work->function(work->argument);
    work->error = errno;
    resume_thread();
}

void flusher_step_aside(void (*function)(void *), void *argument)
{
    struct lone_work work = {function, argument, errno};
    if (process_is_measured() && errand_run(work_alone, &work))
        errno = work.error;
    else
        function(argument);
}

static void become_heir(void *unused)
{
    (void)unused;
    is_heir = true;
}

/* The program's exit handlers need a thread's usual stack, so the flusher is started anew. */
static void on_main_thread_exit(void *unused)
{
    pthread_sigmask(SIG_SETMASK, NULL, &main_mask);
    flusher_step_aside(become_heir, unused);
}

void flusher_watch_main_thread(void)
{
    static pthread_key_t key;
    if (kernel_thread_id() != process.pid || pthread_key_create(&key, on_main_thread_exit) != 0 ||
        pthread_setspecific(key, &key) != 0)
        on_main_thread_exit(NULL);
}

static int add_thread_data(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_TLS)
            stack_size += module->dlpi_phdr[i].p_memsz + 2 * module->dlpi_phdr[i].p_align;
    return 0;
}

void flusher_start(void)
{
    /* The program's thread-local data comes out of every thread's stack. */
    stack_size = OWN_STACK;
    dl_iterate_phdr(add_thread_data, NULL);
    pauses = 1;
    resume_thread();
}
