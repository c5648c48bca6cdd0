#include "counters/sampler.h"

#include "counters/descriptors.h"
#include "counters/kernel.h"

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
    if (!descriptors_take(1))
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
        descriptors_return(1);
        return false;
    }
    void *ring =
        mmap(NULL, mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED, sampler->descriptor, 0);
    sampler->ring = ring == MAP_FAILED ? NULL : ring;
    return sampler->ring != NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->ring)
        munmap(sampler->ring, mapping_size());
    if (sampler->counts) {
        close(sampler->descriptor);
        descriptors_return(1);
    }
    *sampler = (struct sampler){0};
}

bool sampler_is_filling(const struct sampler *sampler)
{
    return sampler_head(sampler) - __atomic_load_n(&sampler->ring->data_tail, __ATOMIC_RELAXED) >
           RING_BYTES / 8;
}

static uint64_t word_at(const struct sampler *sampler, uint64_t position)
{
    uint64_t word;
    memcpy(&word, (const char *)sampler->ring + sampler->ring->data_offset + position % RING_BYTES,
           sizeof word);
    return word;
}

bool sampler_next(struct sampler *sampler, uint64_t head, uint64_t *address, uint64_t *weight,
                  struct sample_losses *losses)
{
    uint64_t tail = sampler->ring->data_tail;
    bool found = false;
    while (!found && tail < head) {
        const uint64_t first_word = word_at(sampler, tail);
        struct perf_event_header header;
        memcpy(&header, &first_word, sizeof header);
        found = header.type == PERF_RECORD_SAMPLE;
        if (found) {
            *address = word_at(sampler, tail + 8);
            *weight = sampler->period ? sampler->period : word_at(sampler, tail + 16);
        }
        losses->lost += header.type == PERF_RECORD_LOST ? word_at(sampler, tail + 16) : 0;
        losses->throttles += header.type == PERF_RECORD_THROTTLE;
        tail = header.size ? tail + header.size : head;
    }
    __atomic_store_n(&sampler->ring->data_tail, tail, __ATOMIC_RELEASE);
    return found;
}

uint64_t sampler_count(const struct sampler *sampler)
{
    uint64_t count;
    return sampler->counts && read(sampler->descriptor, &count, sizeof count) == sizeof count
               ? count
               : 0;
}
