#include "runtime/samples.h"

#include "runtime/modules.h"
#include "runtime/pages.h"

#include <string.h>

enum { BUCKETS = 1 << 15, ENTRIES_PER_BLOCK = 512, MOST_ENTRIES = 1 << 20 };

/* A thread's `sampler_pins` is one of these, plus one for each other thread that uses them. */
enum { SAMPLERS_CLOSED, SAMPLERS_CLOSING, SAMPLERS_OPEN };

struct sample_key {
    const struct slot *slot;
    uint64_t offset;
    uint32_t path;
    uint16_t module, event;
};

struct entry {
    struct entry *next;
    struct sample_key key;
    _Atomic uint64_t samples, weight;
};

static struct entry *_Atomic *buckets;
static atomic_size_t entry_count;
static struct {
    _Atomic uint64_t lost, throttles;
} totals[MAX_SAMPLED_EVENTS];

static struct entry *new_entry(void)
{
    static struct entry *_Atomic blocks[MOST_ENTRIES / ENTRIES_PER_BLOCK];
    const size_t number = entry_count++;
    if (number >= MOST_ENTRIES)
        return NULL;
    struct entry *_Atomic *place = &blocks[number / ENTRIES_PER_BLOCK], *block = *place;
    if (!block) {
        struct entry *fresh = arena_alloc(ENTRIES_PER_BLOCK * sizeof *fresh);
        block = atomic_compare_exchange_strong(place, &block, fresh) ? fresh : block;
    }
    return block ? &block[number % ENTRIES_PER_BLOCK] : NULL;
}

/* Two threads may each add the same key; readers add such rows up. */
static struct entry *entry_for(const struct sample_key *key)
{
    struct entry *_Atomic *bucket = &buckets[hash_bytes(HASH_START, key, sizeof *key) % BUCKETS];
    struct entry *entry = *bucket;
    while (entry && memcmp(&entry->key, key, sizeof *key) != 0)
        entry = entry->next;
    if (entry || !(entry = new_entry()))
        return entry;
    entry->key = *key;
    entry->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &entry->next, entry))
        continue;
    return entry;
}

static void add_record(struct sample_key *key, const struct ring_record *record)
{
    struct entry *entry = NULL;
    if (record->weight && key->slot) {
        key->module = (uint16_t)modules_find(record->address, &key->offset);
        entry = entry_for(key);
    }
    if (entry) {
        entry->weight += record->weight;
        entry->samples++;
    } else {
        totals[key->event].lost += record->lost + (record->weight > 0);
        totals[key->event].throttles += record->throttles;
    }
}

static struct sample_key place_now(const struct thread *thread, size_t event)
{
    const struct cell *cell = thread->current;
    return (struct sample_key){thread->slot, 0, cell ? cell->path->id : 0, 0, (uint16_t)event};
}

/* The head is read before the region, and the region before the marks: an owner that has since
 * moved on has left a mark. A mark that is overwritten meanwhile makes the claim fail. */
static void sort_source(const struct thread *thread, size_t event)
{
    struct sample_source *source = &thread->sources[event];
    const uint64_t head = sampler_head(&source->sampler);
    const struct sample_key latest = place_now(thread, event);
    const uint32_t written = source->written;
    uint32_t next = written - MOST_MARKS + 1;
    /* A worker's first samples wait for it to have a slot. */
    for (struct ring_record record; latest.slot && sampler_peek(&source->sampler, head, &record);) {
        while (next != written && (source->marks[next % MOST_MARKS].head <= record.start ||
                                   source->written - next >= MOST_MARKS))
            next++;
        struct sample_key key = latest;
        if (next != written) {
            key.slot = source->marks[next % MOST_MARKS].slot;
            key.path = source->marks[next % MOST_MARKS].path;
        }
        if (sampler_take(&source->sampler, &record))
            add_record(&key, &record);
    }
}

static void sort_thread(const struct thread *thread)
{
    for (size_t event = 0; event < session.sampled_count; event++)
        if (thread->sources[event].sampler.ring)
            sort_source(thread, event);
}

static void count_thread(const struct thread *thread)
{
    for (size_t event = 0; event < session.sampled_count; event++) {
        struct sample_source *source = &thread->sources[event];
        uint64_t count;
        if (sampler_count(&source->sampler, &count))
            source->counted = source->counted_before + count;
        else
            session_note("the program closed the descriptors of sampled events, so their exact "
                         "counts stop there; sampling went on");
    }
}

static bool pin(struct thread *thread)
{
    for (uint32_t pins = thread->sampler_pins; pins >= SAMPLERS_OPEN;)
        if (atomic_compare_exchange_weak(&thread->sampler_pins, &pins, pins + 1))
            return true;
    return false;
}

static void unpin(struct thread *thread)
{
    if (--thread->sampler_pins != SAMPLERS_CLOSING)
        return;
    for (size_t event = 0; event < session.sampled_count; event++)
        sampler_close(&thread->sources[event].sampler);
    thread->sampler_pins = SAMPLERS_CLOSED;
}

static void for_each_thread(void (*visit)(const struct thread *))
{
    for (struct thread *thread = threads_newest(); thread; thread = thread->next) {
        if (pin(thread)) {
            visit(thread);
            unpin(thread);
        }
    }
}

void samples_add_mark(struct thread *self, size_t event)
{
    struct sample_source *source = &self->sources[event];
    const uint32_t written = PEEK(source->written);
    source->marked = sampler_head(&source->sampler);
    /* One mark stays spare, so that none is overwritten while it can still be needed. */
    if (source->marks[(written + 1) % MOST_MARKS].head > sampler_tail(&source->sampler) ||
        sampler_is_filling(&source->sampler)) {
        sort_source(self, event);
        return;
    }
    const struct sample_key place = place_now(self, event);
    struct sample_mark *mark = &source->marks[written % MOST_MARKS];
    atomic_store_explicit(&mark->head, source->marked, memory_order_release);
    atomic_store_explicit(&mark->slot, place.slot, memory_order_release);
    atomic_store_explicit(&mark->path, place.path, memory_order_release);
    source->written = written + 1;
    atomic_thread_fence(memory_order_release);
}

void samples_sort_all(void)
{
    for_each_thread(sort_thread);
}

bool samples_start(void)
{
    return !session.samples || (buckets = pages_alloc(BUCKETS * sizeof *buckets));
}

void samples_open(struct thread *self)
{
    if (!session.samples)
        return;
    for (size_t event = 0; event < session.sampled_count; event++) {
        struct sample_source *source = &self->sources[event];
        source->marked = 0;
        source->counted_before = source->counted;
        for (size_t i = 0; i < MOST_MARKS; i++)
            POKE(source->marks[i].head, 0);
        if (!session.sampled[event].cause &&
            !sampler_open(&source->sampler, &session.sampled[event]))
            session_note(
                "some threads were not sampled, for lack of descriptors or lockable memory; "
                "raise ulimit -n and ulimit -l");
    }
    self->sampler_pins = SAMPLERS_OPEN;
}

void samples_close(struct thread *self)
{
    if (!session.samples)
        return;
    sort_thread(self);
    count_thread(self);
    unpin(self);
}

bool samples_are_closed(const struct thread *thread)
{
    return thread->sampler_pins == SAMPLERS_CLOSED;
}

static void put_event(struct journal_writer *writer, size_t index)
{
    const struct sampled_event *event = &session.sampled[index];
    struct event_record described = {.scope = SCOPE_SAMPLED,
                                     .period = event->period,
                                     .lost = totals[index].lost,
                                     .throttles = totals[index].throttles};
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        described.exact_count += thread->sources[index].counted;
    journal_put(
        writer, ITEM_EVENT, &described, sizeof described,
        (const char *[]){event->name, event->code.is_clock ? "ns" : "events", event->cause, NULL});
}

void samples_put(struct journal_writer *writer, const uint32_t *threads, uint32_t slots,
                 uint32_t paths)
{
    for_each_thread(count_thread);
    for (size_t i = 0; i < session.sampled_count; i++)
        put_event(writer, i);
    for (size_t i = 0; buckets && i < BUCKETS; i++) {
        for (const struct entry *entry = buckets[i]; entry; entry = entry->next) {
            const struct sample_key *key = &entry->key;
            if (key->slot->index >= slots || key->path >= paths || !entry->samples)
                continue;
            const struct sample_record sample = {threads[key->slot->index],
                                                 key->path,
                                                 key->event,
                                                 key->module == (uint16_t)NO_MODULE ? NO_MODULE
                                                                                    : key->module,
                                                 key->offset,
                                                 entry->samples,
                                                 entry->weight};
            journal_put(writer, ITEM_SAMPLE, &sample, sizeof sample, NULL);
        }
    }
}
