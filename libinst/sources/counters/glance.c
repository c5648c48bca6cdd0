#include "sources/counters/glance.h"

#include "support/clock.h"

RACY static void copy(const struct reader *reader, struct glance *glance)
{
    glance->reader = *reader;
    glance->reader.totals = glance->totals;
    glance->is_stale = false;
    const uint64_t *totals = (const uint64_t *)(reader + 1);
    for (size_t i = 0; i < counting.scheme.width; i++)
        glance->totals[i] = totals[i];
}

/* What a waiting thread counts is dropped. One that is inside inst is about to read for itself. */
RACY static bool is_undisturbed(const struct thread *thread, const struct glance *glance)
{
    atomic_thread_fence(memory_order_seq_cst);
    return thread->activity == ACTIVITY_WORKING && counting_thread(thread)->is_counting &&
           counting_thread(thread)->reader->read_at == glance->reader.read_at;
}

RACY bool glance_at(const struct thread *thread, int64_t since, struct glance *glance)
{
    const struct counting_thread *counted = counting_thread(thread);
    if (!counted->is_counting)
        return false;
    copy(counted->reader, glance);
    const int64_t now = clock_ticks(), read_at = glance->reader.read_at;
    if (thread == this_thread || read_at >= since || !is_undisturbed(thread, glance))
        return true;
    const bool has_read = meter_peek(counted->meter, glance->totals, (uint64_t)(now - read_at));
    const bool is_whole = is_undisturbed(thread, glance);
    if (has_read && is_whole)
        glance->reader.read_at = now;
    else
        copy(counted->reader, glance);
    glance->is_stale = !has_read && is_whole;
    return true;
}
