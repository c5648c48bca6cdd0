#include "counters/sampler.h"

#include "counters/allowance.h"
#include "counters/kernel.h"
#include "support/descriptors.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RING_BYTES = 128 * 1024 };

static size_t mapping_size(void)
{
    return (size_t)getpagesize() + RING_BYTES;
}

bool sampler_open(struct sampler *sampler, const struct sampled_event *event)
{
    *sampler = (struct sampler){.period = event->period};
    errno = EMFILE;
    if (!allowance_take(1))
        return false;
    struct perf_event_attr attributes;
    kernel_describe(&event->code.kernel, &attributes);
    /* Asked for the period of a fixed-period software event, the kernel samples every single one.
     */
    attributes.sample_type = event->period ? PERF_SAMPLE_IP : PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
    attributes.freq = !event->period;
    attributes.sample_period = event->period ? event->period : SAMPLES_PER_SECOND;
    sampler->descriptor = kernel_open(&attributes, -1, -1);
    sampler->counts = sampler->descriptor >= 0;
    if (!sampler->counts) {
        allowance_return(1);
        return false;
    }
    void *ring = mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED,
                      descriptor_pin(sampler->descriptor), 0);
    descriptor_unpin(sampler->descriptor);
    sampler->ring = ring == MAP_FAILED ? NULL : ring;
    return sampler->ring != NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->ring)
        munmap(sampler->ring, mapping_size());
    if (sampler->counts) {
        descriptor_close(sampler->descriptor);
        allowance_return(1);
    }
    *sampler = (struct sampler){0};
}

bool sampler_is_filling(const struct sampler *sampler)
{
    return sampler_head(sampler) - sampler_tail(sampler) > RING_BYTES / 8;
}

static uint64_t word_at(const struct sampler *sampler, uint64_t position)
{
    uint64_t word;
    memcpy(&word, (const char *)sampler->ring + sampler->ring->data_offset + position % RING_BYTES,
           sizeof word);
    return word;
}

bool sampler_peek(const struct sampler *sampler, uint64_t head, struct ring_record *record)
{
    const uint64_t tail = sampler_tail(sampler);
    if (tail >= head)
        return false;
    const uint64_t first_word = word_at(sampler, tail);
    struct perf_event_header header;
    memcpy(&header, &first_word, sizeof header);
    *record = (struct ring_record){.start = tail, .end = header.size ? tail + header.size : head};
    if (header.type == PERF_RECORD_SAMPLE) {
        record->address = word_at(sampler, tail + 8);
        record->weight = sampler->period ? sampler->period : word_at(sampler, tail + 16);
    }
    record->lost = header.type == PERF_RECORD_LOST ? word_at(sampler, tail + 16) : 0;
    record->throttles = header.type == PERF_RECORD_THROTTLE;
    return true;
}

bool sampler_take(struct sampler *sampler, const struct ring_record *record)
{
    __u64 expected = record->start;
    return __atomic_compare_exchange_n(&sampler->ring->data_tail, &expected, record->end, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

bool sampler_count(const struct sampler *sampler, uint64_t *count)
{
    *count = 0;
    return !sampler->counts ||
           descriptor_read(sampler->descriptor, count, sizeof *count) == sizeof *count;
}
