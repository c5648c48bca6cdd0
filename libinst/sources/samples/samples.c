/* Collects the threads' samples by region and address. A thread only marks how far its ring had
 * got when its region changed; the samples are sorted later, as a rule by the flusher.
 *
 * Nobody waits for anybody: whoever sorts claims each record by moving the ring's tail, and adds it
 * to a table that only grows. */
#include "core/modules.h"
#include "core/notes.h"
#include "core/pages.h"
#include "core/probes.h"
#include "core/settings.h"
#include "core/source.h"
#include "core/threads.h"

#include <string.h>

enum { BUCKETS = 1 << 15, ENTRIES_PER_BLOCK = 512, MOST_ENTRIES = 1 << 20 };

enum { MOST_MARKS = 256 };

/* One event on one thread. */
struct stream {
    struct sampler sampler;
    uint64_t counted_before; /* by the threads that had this record earlier */
    _Atomic uint64_t counted;
    uint64_t marked;          /* the head of the last mark */
    _Atomic uint32_t written; /* marks so far; one is overwritten once the tail has passed it */
    struct sample_mark {
        _Atomic uint64_t head;
        const struct lane *_Atomic lane;
        _Atomic uint32_t path;
    } marks[MOST_MARKS];
};

/* In each thread's room. `pins` is one of these, plus one for each other thread that is sorting. */
enum { SAMPLERS_CLOSED, SAMPLERS_CLOSING, SAMPLERS_OPEN };
struct streams {
    _Atomic uint32_t pins;
    struct stream items[];
};

bool samples_are_on;
static struct source source;
static const struct sampled_event *events;
static size_t event_count;

static struct streams *streams_of(const struct thread *thread)
{
    return room_in(thread, &source.per_thread);
}

struct sample_key {
    const struct lane *lane;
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
    if (record->weight && key->lane) {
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
    return (struct sample_key){thread->lane, 0, cell ? cell->path->id : 0, 0, (uint16_t)event};
}

/* The head is read before the region, and the region before the marks: an owner that has since
 * moved on has left a mark. A mark that is overwritten meanwhile makes the claim fail. */
static void sort_stream(const struct thread *thread, size_t event)
{
    struct stream *stream = &streams_of(thread)->items[event];
    const uint64_t head = sampler_head(&stream->sampler);
    const struct sample_key latest = place_now(thread, event);
    const uint32_t written = stream->written;
    uint32_t next = written - MOST_MARKS + 1;
    /* A worker's first samples wait for it to have a lane. */
    for (struct ring_record record; latest.lane && sampler_peek(&stream->sampler, head, &record);) {
        while (next != written && (stream->marks[next % MOST_MARKS].head <= record.start ||
                                   stream->written - next >= MOST_MARKS))
            next++;
        struct sample_key key = latest;
        if (next != written) {
            key.lane = stream->marks[next % MOST_MARKS].lane;
            key.path = stream->marks[next % MOST_MARKS].path;
        }
        if (sampler_take(&stream->sampler, &record))
            add_record(&key, &record);
    }
}

static void sort_thread(const struct thread *thread)
{
    for (size_t event = 0; event < event_count; event++)
        if (streams_of(thread)->items[event].sampler.ring)
            sort_stream(thread, event);
}

static void count_thread(const struct thread *thread)
{
    for (size_t event = 0; event < event_count; event++) {
        struct stream *stream = &streams_of(thread)->items[event];
        uint64_t count;
        if (sampler_count(&stream->sampler, &count))
            stream->counted = stream->counted_before + count;
        else
            note_add("the program closed the descriptors of sampled events, so their exact "
                     "counts stop there; sampling went on");
    }
}

static bool pin(struct thread *thread)
{
    for (uint32_t pins = streams_of(thread)->pins; pins >= SAMPLERS_OPEN;)
        if (atomic_compare_exchange_weak(&streams_of(thread)->pins, &pins, pins + 1))
            return true;
    return false;
}

static void unpin(struct thread *thread)
{
    if (--streams_of(thread)->pins != SAMPLERS_CLOSING)
        return;
    for (size_t event = 0; event < event_count; event++)
        sampler_close(&streams_of(thread)->items[event].sampler);
    streams_of(thread)->pins = SAMPLERS_CLOSED;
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

__attribute__((noinline)) static void add_mark(struct thread *self, size_t event)
{
    struct stream *stream = &streams_of(self)->items[event];
    const uint32_t written = PEEK(stream->written);
    stream->marked = sampler_head(&stream->sampler);
    /* One mark stays spare, so that none is overwritten while it can still be needed. */
    if (stream->marks[(written + 1) % MOST_MARKS].head > sampler_tail(&stream->sampler) ||
        sampler_is_filling(&stream->sampler)) {
        sort_stream(self, event);
        return;
    }
    const struct sample_key place = place_now(self, event);
    struct sample_mark *mark = &stream->marks[written % MOST_MARKS];
    atomic_store_explicit(&mark->head, stream->marked, memory_order_release);
    atomic_store_explicit(&mark->lane, place.lane, memory_order_release);
    atomic_store_explicit(&mark->path, place.path, memory_order_release);
    stream->written = written + 1;
    atomic_thread_fence(memory_order_release);
}

void samples_mark(struct thread *self)
{
    for (size_t event = 0; event < event_count; event++) {
        const struct stream *stream = &streams_of(self)->items[event];
        if (stream->sampler.ring && UNLIKELY(sampler_head(&stream->sampler) != stream->marked))
            add_mark(self, event);
    }
}

static void sort_all(void)
{
    for_each_thread(sort_thread);
}

static bool start(const struct settings *settings)
{
    events = settings->sampled;
    event_count = settings->sampled_count;
    source.per_thread.size = sizeof(struct streams) + event_count * sizeof(struct stream);
    for (size_t event = 0; event < event_count; event++)
        samples_are_on |= !events[event].cause;
    return !samples_are_on || (buckets = pages_alloc(BUCKETS * sizeof *buckets));
}

static void thread_start(struct thread *self)
{
    if (!samples_are_on)
        return;
    for (size_t event = 0; event < event_count; event++) {
        struct stream *stream = &streams_of(self)->items[event];
        stream->marked = 0;
        stream->counted_before = stream->counted;
        for (size_t i = 0; i < MOST_MARKS; i++)
            POKE(stream->marks[i].head, 0);
        if (!events[event].cause && !sampler_open(&stream->sampler, &events[event]))
            note_add("some threads were not sampled, for lack of descriptors or lockable memory; "
                     "raise ulimit -n and ulimit -l");
    }
    streams_of(self)->pins = SAMPLERS_OPEN;
}

/* If another thread is sorting these samples, that one does the closing, a moment later. */
static void thread_stop(struct thread *self)
{
    if (!samples_are_on)
        return;
    sort_thread(self);
    count_thread(self);
    unpin(self);
}

static bool is_done_with(const struct thread *thread)
{
    return streams_of(thread)->pins == SAMPLERS_CLOSED;
}

static void put_event(struct journal_writer *writer, size_t index)
{
    const struct sampled_event *event = &events[index];
    struct event_record described = {.scope = SCOPE_SAMPLED,
                                     .period = event->period,
                                     .lost = totals[index].lost,
                                     .throttles = totals[index].throttles};
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        described.exact_count += streams_of(thread)->items[index].counted;
    journal_put(
        writer, ITEM_EVENT, &described, sizeof described,
        (const char *[]){event->name, event->code.is_clock ? "ns" : "events", event->cause, NULL});
}

static void emit(const struct snapshot *snapshot)
{
    struct journal_writer *writer = snapshot->writer;
    for_each_thread(count_thread);
    for (size_t i = 0; i < event_count; i++)
        put_event(writer, i);
    for (size_t i = 0; buckets && i < BUCKETS; i++) {
        for (const struct entry *entry = buckets[i]; entry; entry = entry->next) {
            const struct sample_key *key = &entry->key;
            if (key->lane->index >= snapshot->lane_count || key->path >= snapshot->path_count ||
                !entry->samples)
                continue;
            const struct sample_record sample = {snapshot->threads[key->lane->index],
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

static struct source source = {.name = "samples",
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = thread_stop,
                               .is_done_with = is_done_with,
                               .tick = sort_all,
                               .emit = emit};
SOURCE(source);
