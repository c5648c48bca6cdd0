#include "sources/mpi/registry.h"

#include "core/pages.h"
#include "core/threads.h"
#include "support/clock.h"

#include <string.h>

/* After so many tries, the lock's holder may be off its CPU. */
enum { SPINS = 200, NAP_NANOSECONDS = 1000 };

struct record **registry_buckets;
atomic_bool registry_is_shared;
static const struct thread *_Atomic holder;

bool registry_start(void)
{
    static struct record **_Atomic made;
    struct record **none = NULL;
    if (!made)
        atomic_compare_exchange_strong(&made, &none,
                                       arena_alloc(sizeof(struct record *) << REGISTRY_BITS));
    return (registry_buckets = made) != NULL;
}

/* A thread still holds the lock if a crash's handler has jumped out of inst. */
void registry_take_lock(void)
{
    for (uint32_t tries = 0;; tries++) {
        const struct thread *found = PEEK(holder);
        if (found == this_thread ||
            (!found && atomic_compare_exchange_weak(&holder, &found, this_thread)))
            return;
        if (tries > SPINS)
            clock_nap(NAP_NANOSECONDS);
    }
}

void registry_give_lock(void)
{
    if (PEEK(holder) == this_thread)
        PUBLISH(holder, NULL);
}

void *registry_add(struct record_kind *kind, const void *owner, uintptr_t key)
{
    struct record *record = kind->spare, **bucket = registry_bucket(owner, key);
    if (record) {
        kind->spare = record->next;
        memset(record, 0, kind->size);
    } else if (kind->count < kind->most && (record = arena_alloc(kind->size))) {
        kind->count++;
    } else {
        return NULL;
    }
    *record = (struct record){*bucket, owner, key, NULL};
    return *bucket = record;
}

void registry_publish(struct record_kind *kind, struct record *record)
{
    record->older = PEEK(kind->newest);
    PUBLISH(kind->newest, record);
}

void registry_remove(struct record_kind *kind, struct record *record)
{
    struct record **link = registry_bucket(record->owner, record->key);
    while (*link != record)
        link = &(*link)->next;
    *link = record->next;
    record->next = kind->spare;
    kind->spare = record;
}
