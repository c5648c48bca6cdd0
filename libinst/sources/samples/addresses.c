#include "sources/samples/addresses.h"

#include "core/lanes.h"
#include "core/modules.h"
#include "core/pages.h"

#include <string.h>

enum { BUCKETS = 1 << 15, ENTRIES_PER_BLOCK = 512, MOST_ENTRIES = 1 << 20 };

struct entry {
    struct entry *next;
    struct sample_key key;
    _Atomic uint64_t samples, weight;
};

static struct entry *_Atomic *buckets;
static atomic_size_t entry_count;
static struct {
    _Atomic uint64_t lost, throttles;
} gaps[MAX_SAMPLED_EVENTS];

bool addresses_start(void)
{
    return (buckets = pages_alloc(BUCKETS * sizeof *buckets)) != NULL;
}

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

void addresses_add(struct sample_key *key, const struct ring_record *record)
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
        gaps[key->event].lost += record->lost + (record->weight > 0);
        gaps[key->event].throttles += record->throttles;
    }
}

static enum skid skid_of(const struct sampled_event *event)
{
    return event->code.software || event->code.off_core ? SKID_UNSTATED
                                                        : (enum skid)(SKID_ANY + event->precision);
}

void addresses_emit(const struct snapshot *snapshot, const struct sampled_event *events,
                    const struct sampler_count *totals, size_t event_count)
{
    struct journal_writer *writer = snapshot->writer;
    for (size_t i = 0; i < event_count; i++) {
        const struct event_record described = {.scope = SCOPE_SAMPLED,
                                               .skid = skid_of(&events[i]),
                                               .period = events[i].period,
                                               .exact_count = totals[i].events,
                                               .lost = gaps[i].lost,
                                               .throttles = gaps[i].throttles,
                                               .counted_time = totals[i].times.counted,
                                               .missed_time = totals[i].times.missed};
        journal_put(writer, ITEM_EVENT, &described, sizeof described,
                    (const char *[]){events[i].name, events[i].code.is_clock ? "ns" : "events",
                                     events[i].cause, NULL});
    }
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
