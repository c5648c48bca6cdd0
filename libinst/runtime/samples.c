#include "runtime/samples.h"

#include "runtime/quiet.h"

#include <string.h>

enum { FIRST_CAPACITY = 1024, MOST_ENTRIES = 1 << 20 };

struct sample_key {
    const struct slot *slot; /* NULL in a free entry */
    uint64_t offset;
    uint32_t path;
    uint16_t module, event;
};

struct entry {
    struct sample_key key;
    uint64_t samples, weight;
};

/* Everything below, and every ring's tail, is under this lock. */
static atomic_flag lock = ATOMIC_FLAG_INIT;
static struct entry *table;
static size_t capacity, used;
static struct sample_losses losses[MAX_SAMPLED_EVENTS];
static uint64_t counted_by_ended[MAX_SAMPLED_EVENTS];

static struct entry *entry_for(struct entry *entries, size_t size, const struct sample_key *key)
{
    for (size_t at = hash_bytes(HASH_START, key, sizeof *key);; at++) {
        struct entry *entry = &entries[at & (size - 1)];
        if (!entry->key.slot || memcmp(&entry->key, key, sizeof *key) == 0)
            return entry;
    }
}

static bool make_room(void)
{
    if (used * 2 < capacity)
        return true;
    const size_t larger = capacity ? 2 * capacity : FIRST_CAPACITY;
    struct entry *entries = used < MOST_ENTRIES ? pages_alloc(larger * sizeof *entries) : NULL;
    if (!entries)
        return false;
    for (size_t i = 0; i < capacity; i++)
        if (table[i].key.slot)
            *entry_for(entries, larger, &table[i].key) = table[i];
    pages_free(table, capacity * sizeof *table);
    table = entries;
    capacity = larger;
    return true;
}

static void record(const struct sample_key *key, uint64_t weight)
{
    const bool has_room = make_room();
    struct entry *entry = table ? entry_for(table, capacity, key) : NULL;
    if (!entry || (!entry->key.slot && !has_room)) {
        losses[key->event].lost++;
        return;
    }
    used += !entry->key.slot;
    *entry = (struct entry){*key, entry->samples + 1, entry->weight + weight};
}

static void sort_up_to(struct sampler *sampler, size_t event, const struct sample_mark *mark)
{
    struct sample_key key = {mark->slot, 0, mark->path, 0, (uint16_t)event};
    for (uint64_t address, weight;
         key.slot && sampler_next(sampler, mark->head, &address, &weight, &losses[event]);) {
        key.module = (uint16_t)modules_find(address, &key.offset);
        record(&key, weight);
    }
}

/* The head is read before the region, and the region before the marks: an owner that has since
 * moved on has left a mark. */
static struct sample_mark mark_now(const struct thread *thread, const struct sampler *sampler)
{
    const uint64_t head = sampler_head(sampler);
    const struct cell *cell = thread->current;
    return (struct sample_mark){head, thread->slot, cell ? cell->path->id : 0};
}

static void sort_locked(const struct thread *thread)
{
    for (size_t event = 0; event < session.sampled_count; event++) {
        struct sample_source *source = &thread->sources[event];
        if (!source->sampler.ring)
            continue;
        const struct sample_mark latest = mark_now(thread, &source->sampler);
        const uint32_t written = source->written;
        for (uint32_t i = source->sorted; i != written; i++)
            sort_up_to(&source->sampler, event, &source->marks[i % MOST_MARKS]);
        source->sorted = written;
        sort_up_to(&source->sampler, event, &latest);
    }
}

void samples_add_mark(struct thread *self, size_t event)
{
    struct sample_source *source = &self->sources[event];
    const struct sample_mark mark = mark_now(self, &source->sampler);
    const uint32_t written = PEEK(source->written);
    source->marked = mark.head;
    if (written - source->sorted < MOST_MARKS && !sampler_is_filling(&source->sampler)) {
        source->marks[written % MOST_MARKS] = mark;
        source->written = written + 1;
        atomic_thread_fence(memory_order_release);
        return;
    }
    /* A signal that ends the process needs the lock, so it must not arrive while it is held. */
    struct quiet saved;
    quiet_begin(&saved);
    if (!self->is_ending)
        modules_refresh();
    if (patient_lock(&lock)) {
        sort_locked(self);
        atomic_flag_clear(&lock);
    }
    quiet_end(&saved);
}

void samples_sort_all(void)
{
    if (!session.samples || !patient_lock(&lock))
        return;
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        sort_locked(thread);
    atomic_flag_clear(&lock);
}

void samples_open(struct thread *self)
{
    if (!session.samples || !patient_lock(&lock))
        return;
    for (size_t event = 0; event < session.sampled_count; event++) {
        struct sample_source *source = &self->sources[event];
        source->marked = 0;
        source->sorted = PEEK(source->written);
        if (!session.sampled[event].cause &&
            !sampler_open(&source->sampler, &session.sampled[event]))
            session_note(
                "some threads were not sampled, for lack of descriptors or lockable memory; "
                "raise ulimit -n and ulimit -l");
    }
    atomic_flag_clear(&lock);
}

void samples_close(struct thread *self)
{
    if (!session.samples)
        return;
    modules_refresh();
    if (!patient_lock(&lock))
        return;
    sort_locked(self);
    for (size_t event = 0; event < session.sampled_count; event++) {
        counted_by_ended[event] += sampler_count(&self->sources[event].sampler);
        sampler_close(&self->sources[event].sampler);
    }
    atomic_flag_clear(&lock);
}

void samples_put(struct journal_writer *writer, uint32_t slots, uint32_t paths)
{
    if (!session.sampled_count || !patient_lock(&lock))
        return;
    for (size_t i = 0; i < session.sampled_count; i++) {
        const struct sampled_event *event = &session.sampled[i];
        struct event_record described = {SCOPE_SAMPLED,  0,
                                         event->period,  counted_by_ended[i],
                                         losses[i].lost, losses[i].throttles};
        for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
            described.exact_count += sampler_count(&thread->sources[i].sampler);
        journal_put(writer, ITEM_EVENT, &described, sizeof described,
                    (const char *[]){event->name, event->code.is_clock ? "ns" : "events",
                                     event->cause, NULL});
    }
    for (size_t i = 0; i < capacity; i++) {
        const struct sample_key *key = &table[i].key;
        if (!key->slot || key->slot->index >= slots || key->path >= paths)
            continue;
        const struct sample_record sample = {
            key->slot->thread, key->path,
            key->event,        key->module == (uint16_t)NO_MODULE ? NO_MODULE : key->module,
            key->offset,       table[i].samples,
            table[i].weight};
        journal_put(writer, ITEM_SAMPLE, &sample, sizeof sample, NULL);
    }
    atomic_flag_clear(&lock);
}
