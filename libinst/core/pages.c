#include "core/pages.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* Processors fetch lines in pairs, so neighbours 64 bytes apart still contend. */
enum { CACHE_LINE = 128, ARENA_CHUNK = 64 * 1024 };

static void *map(size_t size, int flags)
{
    const int error = errno;
    void *pages =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    errno = error;
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_alloc(size_t size)
{
    return map(size, MAP_POPULATE);
}

void *pages_reserve(size_t size)
{
    return map(size, 0);
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

void *arena_alloc(size_t size)
{
    /* A chunk's first line says how much of it is used. */
    static atomic_size_t *_Atomic newest;
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    if (size > ARENA_CHUNK / 2)
        return pages_alloc(size);
    for (atomic_size_t *chunk = newest;; chunk = newest) {
        const size_t used = chunk ? atomic_fetch_add(chunk, size) : ARENA_CHUNK;
        if (used + size <= ARENA_CHUNK)
            return (char *)chunk + used;
        atomic_size_t *fresh = pages_alloc(ARENA_CHUNK);
        if (!fresh)
            return NULL;
        *fresh = CACHE_LINE;
        if (!atomic_compare_exchange_strong(&newest, &chunk, fresh))
            pages_free(fresh, ARENA_CHUNK);
    }
}
