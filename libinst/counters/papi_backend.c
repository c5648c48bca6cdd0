#include "counters/backend.h"
#include "counters/papi_api.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum handle { EVENT_SET, FIRST_DESCRIPTOR, DESCRIPTOR_COUNT };

/* PAPI's tables are not safe to change from two threads. */
static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local const struct counter_set *last_used;

/* PAPI moves its table of sets as it grows, under the feet of threads that are reading counters.
 * So it is grown to its full size before there are any. */
static void grow_set_table(void)
{
    static bool grown;
    static int sets[MAX_OPEN_SETS + 1];
    for (size_t i = 0; !grown && i < COUNT_OF(sets); i++) {
        sets[i] = PAPI_NULL;
        papi.PAPI_create_eventset(&sets[i]);
    }
    for (size_t i = 0; !grown && i < COUNT_OF(sets); i++)
        papi.PAPI_destroy_eventset(&sets[i]);
    grown = true;
}

static int lowest_free_descriptor(void)
{
    const int descriptor = open("/", O_PATH | O_CLOEXEC);
    close(descriptor);
    return descriptor;
}

/* PAPI's descriptors would outlive an exec. They were the lowest free ones, from `first` on. */
static void close_on_exec(struct counter_set *set, int first)
{
    int expected = set->handles[DESCRIPTOR_COUNT];
    set->handles[FIRST_DESCRIPTOR] = first;
    for (int descriptor = first; first >= 0 && expected; descriptor++) {
        const int flags = fcntl(descriptor, F_GETFD);
        char path[48], target[32] = "";
        if (flags < 0)
            return;
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        if (!flags && readlink(path, target, sizeof target - 1) > 0 &&
            strstr(target, "[perf_event]")) {
            fcntl(descriptor, F_SETFD, FD_CLOEXEC);
            if (expected-- == set->handles[DESCRIPTOR_COUNT])
                set->handles[FIRST_DESCRIPTOR] = descriptor;
        }
    }
}

static void destroy(struct counter_set *set)
{
    papi.PAPI_cleanup_eventset(set->handles[EVENT_SET]);
    papi.PAPI_destroy_eventset(&set->handles[EVENT_SET]);
    set->count = 0;
    last_used = NULL;
}

static bool set_open(struct counter_set *set, const struct event_code *const *codes, size_t count)
{
    pthread_mutex_lock(&tables);
    grow_set_table();
    const int lowest_free = lowest_free_descriptor();
    set->handles[DESCRIPTOR_COUNT] = 0;
    set->count = count;
    set->handles[EVENT_SET] = PAPI_NULL;
    bool ok = papi.PAPI_create_eventset(&set->handles[EVENT_SET]) == PAPI_OK;
    for (size_t i = 0; ok && i < count; i++) {
        ok = codes[i]->has_papi &&
             papi.PAPI_add_event(set->handles[EVENT_SET], codes[i]->papi) == PAPI_OK;
        set->handles[DESCRIPTOR_COUNT] += (int)codes[i]->descriptors;
    }
    if (ok)
        close_on_exec(set, lowest_free);
    else
        destroy(set);
    last_used = set;
    pthread_mutex_unlock(&tables);
    return ok;
}

static bool set_start(struct counter_set *set)
{
    if (last_used == set)
        return papi.PAPI_start(set->handles[EVENT_SET]) == PAPI_OK;
    /* After another set, PAPI closes this one's descriptors and opens new ones. */
    pthread_mutex_lock(&tables);
    const int lowest_free = lowest_free_descriptor(), first = set->handles[FIRST_DESCRIPTOR];
    const bool ok = papi.PAPI_start(set->handles[EVENT_SET]) == PAPI_OK;
    close_on_exec(set, first < lowest_free ? first : lowest_free);
    last_used = set;
    pthread_mutex_unlock(&tables);
    return ok;
}

static void set_stop(struct counter_set *set)
{
    long long last[MAX_SET_EVENTS];
    papi.PAPI_stop(set->handles[EVENT_SET], last);
}

static bool set_read(struct counter_set *set, long long *values)
{
    return papi.PAPI_read(set->handles[EVENT_SET], values) == PAPI_OK;
}

static void set_close(struct counter_set *set)
{
    pthread_mutex_lock(&tables);
    destroy(set);
    pthread_mutex_unlock(&tables);
}

static void forget_thread(void)
{
    pthread_mutex_lock(&tables);
    papi.PAPI_unregister_thread();
    pthread_mutex_unlock(&tables);
}

const struct backend papi_backend = {"PAPI",   set_open,  set_start,    set_stop,
                                     set_read, set_close, forget_thread};
