/* A sequence lock, as in Boehm's "Can seqlocks get along with programming language memory models?".
 * The one writer never waits. Its data must be atomic, and may be relaxed. */
#ifndef INST_SUPPORT_SEQLOCK_H
#define INST_SUPPORT_SEQLOCK_H

#include "support/clock.h"
#include "support/shared.h"

enum { SEQLOCK_QUICK_TRIES = 1000, SEQLOCK_SLOW_TRIES = 1000 };

static inline void seqlock_write_begin(_Atomic uint32_t *version)
{
    /* Odd, even if a jump has cut the last write short. */
    POKE(*version, (PEEK(*version) + 1) | 1);
    atomic_thread_fence(memory_order_release);
}

static inline void seqlock_write_end(_Atomic uint32_t *version)
{
    atomic_store_explicit(version, PEEK(*version) + 1, memory_order_release);
}

/* Starts out zeroed. */
struct seqlock_reader {
    uint32_t version, tries;
};

/* False, after a second of trying, if the writer is stopped half-way or never pauses. */
static inline bool seqlock_read_begin(struct seqlock_reader *reader,
                                      const _Atomic uint32_t *version)
{
    while (reader->tries++ < SEQLOCK_QUICK_TRIES + SEQLOCK_SLOW_TRIES) {
        if (reader->tries > SEQLOCK_QUICK_TRIES)
            clock_nap(1000000);
        reader->version = atomic_load_explicit(version, memory_order_acquire);
        if (reader->version % 2 == 0)
            return true;
    }
    return false;
}

/* Whether what was read is whole. */
static inline bool seqlock_read_end(const struct seqlock_reader *reader,
                                    const _Atomic uint32_t *version)
{
    atomic_thread_fence(memory_order_acquire);
    return PEEK(*version) == reader->version;
}

#endif
