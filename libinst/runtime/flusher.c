/* A thread that writes snapshots on time, even while the program sits in one long region. */
#include "runtime/clock.h"
#include "runtime/quiet.h"
#include "runtime/samples.h"
#include "runtime/snapshot.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* Half of what a kill may cost: two seconds, or 1% of the run. */
#define LEAST_INTERVAL 1.0
#define INTERVAL_SHARE 0.005

static atomic_bool main_thread_left;

void flusher_main_thread_left(void)
{
    main_thread_left = true;
}

/* The main thread stays listed after it has left. */
static bool is_last_thread(void)
{
    char *threads = read_labelled_line("/proc/self/status", "Threads");
    const bool last = !threads || strtol(threads, NULL, 10) <= 2;
    free(threads);
    return last;
}

static void *flush_forever(void *unused)
{
    pthread_setname_np(pthread_self(), "inst-flusher");
    for (double due = LEAST_INTERVAL;
         session.state != SESSION_OFF && !(main_thread_left && is_last_thread());) {
        nanosleep(&(struct timespec){.tv_nsec = session.samples ? 50000000 : 250000000}, NULL);
        if (session.state != SESSION_ON)
            continue;
        if (session.samples) {
            modules_refresh();
            samples_sort_all();
        }
        const double now = clock_seconds_since_start();
        if (now < due)
            continue;
        due = now + (now * INTERVAL_SHARE > LEAST_INTERVAL ? now * INTERVAL_SHARE : LEAST_INTERVAL);
        /* A disk that is full now may not be later; the last snapshot reports a failure. */
        snapshot_write(ENDING_UNKNOWN, 0);
    }
    return unused;
}

/* The thread inherits the caller's mask, which blocks every signal. */
void flusher_start(void)
{
    /* The program's thread-local data comes out of the stack, and can fill the default size. */
    pthread_t thread;
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    pthread_attr_setstacksize(&attributes, stack + ((size_t)1 << 20));
    const int status = pthread_create(&thread, &attributes, flush_forever, NULL);
    pthread_attr_destroy(&attributes);
    if (status == 0)
        pthread_detach(thread);
    else
        session_note(
            "no thread could be started for snapshots, so a SIGKILL would have lost this run");
}
