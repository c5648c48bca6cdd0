#include "counters/backend.h"
#include "counters/kernel.h"
#include "counters/papi_api.h"
#include "counters/papi_imports.h"
#include "support/descriptors.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>

/* PAPI's tables are not safe to change from two threads. */
static pthread_mutex_t tables = PTHREAD_MUTEX_INITIALIZER;

static THREAD_LOCAL const struct counter_set *last_used;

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

static void destroy(struct counter_set *set)
{
    papi.PAPI_cleanup_eventset(set->handles[0]);
    papi.PAPI_destroy_eventset(&set->handles[0]);
    set->count = 0;
    last_used = NULL;
}

static bool set_open(struct counter_set *set, const struct event_code *const *codes, size_t count)
{
    pthread_mutex_lock(&tables);
    grow_set_table();
    set->count = count;
    set->handles[0] = PAPI_NULL;
    bool ok = papi.PAPI_create_eventset(&set->handles[0]) == PAPI_OK;
    for (size_t i = 0; ok && i < count; i++)
        ok = codes[i]->has_papi && papi.PAPI_add_event(set->handles[0], codes[i]->papi) == PAPI_OK;
    set->is_software = true;
    for (size_t i = 0; i < count; i++)
        set->is_software &= codes[i]->software;
    const int cause = errno;
    if (!ok)
        destroy(set);
    errno = cause;
    last_used = set;
    pthread_mutex_unlock(&tables);
    return ok;
}

static bool start(struct counter_set *set)
{
    if (last_used == set)
        return papi.PAPI_start(set->handles[0]) == PAPI_OK;
    /* After another set, PAPI closes this one's descriptors and opens new ones. */
    pthread_mutex_lock(&tables);
    const bool ok = papi.PAPI_start(set->handles[0]) == PAPI_OK;
    last_used = set;
    pthread_mutex_unlock(&tables);
    return ok;
}

static bool set_start(struct counter_set *set)
{
    const bool ok = start(set);
    size_t count;
    set->any_leader = papi_imports_last_group(&count);
    set->leader = count == set->count ? set->any_leader : -1;
    return ok;
}

static void set_stop(struct counter_set *set)
{
    long long last[MAX_SET_EVENTS];
    papi.PAPI_stop(set->handles[0], last);
}

/* PAPI's own read saves the system call for hardware events only. */
static bool set_read(struct counter_set *set, long long *values)
{
    if (set->is_software && set->leader >= 0)
        return kernel_read_group(set->leader, set->count, values, &set->times);
    const bool ok = papi.PAPI_read(set->handles[0], values) == PAPI_OK;
    set->times = papi_imports_times;
    return ok;
}

/* Up to 7.0.0, PAPI's read in user space cuts the kernel's offset down to the counter's 48 bits. A
 * stopped group is on no counter, so PAPI has to ask the kernel, for its derived presets too. */
static bool set_read_whole(struct counter_set *set, long long *values)
{
    if (descriptor_control(set->any_leader, PERF_EVENT_IOC_DISABLE, 0) != 0)
        return false;
    const bool ok = set_read(set, values);
    return descriptor_control(set->any_leader, PERF_EVENT_IOC_ENABLE, 0) == 0 && ok;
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

const struct backend papi_backend = {.name = "PAPI",
                                     .open = set_open,
                                     .start = set_start,
                                     .stop = set_stop,
                                     .read = set_read,
                                     .read_whole = set_read_whole,
                                     .close = set_close,
                                     .forget_thread = forget_thread};
