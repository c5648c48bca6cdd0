/* What inst keeps of a process's MPI calls is found by an owner and a key, in one hash table.
 *
 * All threads share it, since one may complete what another has started. Everything that is kept
 * here is changed only between registry_lock() and registry_unlock(). Snapshots take no lock: they
 * follow lists that only grow. */
#ifndef INST_SOURCES_MPI_REGISTRY_H
#define INST_SOURCES_MPI_REGISTRY_H

#include "support/base.h"
#include "support/shared.h"

/* The first member of whatever is kept. Several may have the same owner and key. */
struct record {
    struct record *next; /* in its bucket, or among the spare ones */
    const void *owner;
    uintptr_t key;
    const struct record *older; /* of its kind */
};

/* Records of one type. Only `size` and `most` are set beforehand. */
struct record_kind {
    size_t size;
    uint32_t most, count;
    const struct record *_Atomic newest;
    struct record *spare;
};

enum { REGISTRY_BITS = 12 };
extern struct record **registry_buckets HIDDEN;
extern atomic_bool registry_is_shared HIDDEN;

/* False if there is no memory, and nothing else here may be called then. */
bool registry_start(void);

/* The thread must be inside inst, and must not call MPI until it unlocks: MPI may be waiting, with
 * a lock of its own, for a callback that comes here. Until `registry_is_shared` there is no lock.
 */
void registry_take_lock(void);
void registry_give_lock(void);

static inline void registry_lock(void)
{
    if (UNLIKELY(PEEK(registry_is_shared)))
        registry_take_lock();
}

static inline void registry_unlock(void)
{
    if (UNLIKELY(PEEK(registry_is_shared)))
        registry_give_lock();
}

/* Fibonacci hashing. */
static inline struct record **registry_bucket(const void *owner, uintptr_t key)
{
    return &registry_buckets[((uintptr_t)owner * 31 + key) * UINT64_C(0x9e3779b97f4a7c15) >>
                             (64 - REGISTRY_BITS)];
}

/* The first record from `from` on in its bucket that has this owner and key, or NULL. */
static inline void *registry_find_from(struct record *from, const void *owner, uintptr_t key)
{
    while (from && (from->owner != owner || from->key != key))
        from = from->next;
    return from;
}

static inline void *registry_find(const void *owner, uintptr_t key)
{
    return registry_find_from(*registry_bucket(owner, key), owner, key);
}

/* A record that is zeroed past its head; NULL past the kind's limit, or without memory. */
void *registry_add(struct record_kind *kind, const void *owner, uintptr_t key);
/* Shows a record that is filled in to snapshots. It can then never be removed. */
void registry_publish(struct record_kind *kind, struct record *record);
void registry_remove(struct record_kind *kind, struct record *record);

#endif
