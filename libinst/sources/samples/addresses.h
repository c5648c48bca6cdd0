/* Samples by lane, region, event and address. The table only grows, and any threads may add to it
 * at once. */
#ifndef INST_SOURCES_SAMPLES_ADDRESSES_H
#define INST_SOURCES_SAMPLES_ADDRESSES_H

#include "core/source.h"
#include "counters/sampler.h"

struct sample_key {
    const struct lane *lane;
    uint64_t offset;
    uint32_t path;
    uint16_t module, event;
};

bool addresses_start(void);
/* It fills in the key's offset and module. */
void addresses_add(struct sample_key *key, const struct ring_record *record);
void addresses_emit(const struct snapshot *snapshot, const struct sampled_event *events,
                    const struct sampler_count *totals, size_t event_count);

#endif
