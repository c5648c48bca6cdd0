#include "runtime/quiet.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <time.h>

/* Processors fetch lines in pairs, so neighbours 64 bytes apart still contend. */
enum { CACHE_LINE = 128, ARENA_CHUNK = 64 * 1024 };

void quiet_begin(struct quiet *saved)
{
    sigset_t all;
    saved->error = errno;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &saved->mask);
    sigpending(&saved->pending);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
}

void quiet_end(const struct quiet *saved)
{
    static const int ours[] = {SIGPIPE, SIGXFSZ};
    sigset_t pending, one;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        if (sigismember(&pending, ours[i]) && !sigismember(&saved->pending, ours[i])) {
            sigemptyset(&one);
            sigaddset(&one, ours[i]);
            sigtimedwait(&one, NULL, &(struct timespec){0});
        }
    }
    pthread_setcancelstate(saved->cancel_state, NULL);
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
    errno = saved->error;
}

bool patient_lock(atomic_flag *lock)
{
    for (int32_t attempt = 0; attempt < 30000; attempt++) {
        if (!atomic_flag_test_and_set(lock))
            return true;
        const int error = errno;
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        errno = error;
    }
    return false;
}

void *pages_alloc(size_t size)
{
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

void *arena_alloc(size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char *next;
    static size_t left;
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (size > ARENA_CHUNK / 2)
        return pages_alloc(size);
    pthread_mutex_lock(&lock);
    if (size > left) {
        next = pages_alloc(ARENA_CHUNK);
        left = next ? ARENA_CHUNK : 0;
    }
    void *memory = next;
    if (memory) {
        next += size;
        left -= size;
    }
    pthread_mutex_unlock(&lock);
    return memory;
}
