/* What a thread's time is going to. The sources say when that changes, and the kernel's accounts
 * then tell how much of each occupation was spent on a CPU, queued or asleep. */
#ifndef INST_CORE_OCCUPATION_H
#define INST_CORE_OCCUPATION_H

#include "core/probes.h"
#include "core/threads.h"

/* The thread must be inside inst. A source that takes a thread from OCCUPATION_OWN gives it back,
 * also when its call is left by a jump. */
static inline void thread_occupy(struct thread *self, enum occupation next, int64_t now)
{
    const enum occupation ended = self->occupation;
    BUMP(self->occupied[ended], now);
    BUMP(self->occupied[next], -now);
    self->occupation = next;
    if (UNLIKELY(now >= self->accounts_due))
        usage_take_reading(self, now);
}

#endif
