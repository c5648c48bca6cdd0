#include "core/threads.h"

#include "core/pages.h"
#include "core/source.h"
#include "core/stacks.h"

#include <sys/mman.h>

THREAD_LOCAL struct thread *this_thread;
static struct thread *_Atomic newest;

struct thread *threads_newest(void)
{
    return newest;
}

static bool take_over(struct thread *thread, pid_t id)
{
    pid_t none = 0;
    if (!atomic_compare_exchange_strong(&thread->id, &none, id))
        return false;
    bool is_free = true;
    EACH_SOURCE (source, is_done_with)
        is_free &= source->is_done_with(thread);
    if (!is_free)
        thread->id = 0;
    return is_free;
}

struct thread *threads_claim(void)
{
    const pid_t id = kernel_thread_id();
    for (struct thread *thread = newest; thread; thread = thread->next)
        if (take_over(thread, id))
            return thread;
    const size_t size = sources_sizes()->thread;
    struct thread *thread = pages_alloc(size);
    if (!thread || !(thread->stacks = stacks_create())) {
        pages_free(thread, size);
        return NULL;
    }
    /* _Fork() and clone() run no handler, and their child has none of the counters' mappings. */
    madvise(thread, size, MADV_WIPEONFORK);
    thread->id = id;
    thread->next = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->next, thread))
        continue;
    return thread;
}
