#include "counters/sampler.h"

#include "counters/allowance.h"
#include "counters/kernel.h"
#include "support/descriptors.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Eight stacks fit into their ring. */
enum { RING_BYTES = 128 * 1024, STACK_RING_BYTES = 256 * 1024, STACK_BYTES = 31 * 1024 };
enum { STACKS_PER_SECOND = 250 };

/* The registers that the kernel is asked for, and DWARF's number for each. */
#if defined(__x86_64__)
#define REGISTER_MASK UINT64_C(0xff01ff)
#define DWARF_NUMBER(i)                                                                            \
    ((const uint8_t[]){0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15})[i]
#else
#define REGISTER_MASK ((UINT64_C(1) << REGISTER_COUNT) - 1)
#define DWARF_NUMBER(i) (i)
#endif

static size_t ring_bytes(const struct sampler *sampler)
{
    return sampler->copies_stack ? STACK_RING_BYTES : RING_BYTES;
}

static size_t mapping_size(const struct sampler *sampler)
{
    return (size_t)getpagesize() + ring_bytes(sampler);
}

static void describe(const struct sampled_event *event, struct perf_event_attr *attributes)
{
    kernel_describe(&event->code.kernel, attributes);
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes->precise_ip = event->precision & 3;
    /* Without this, precise samples come in batches, long after their region has ended. */
    attributes->wakeup_events = event->precision ? INT32_MAX : 0;
    attributes->freq = !event->period;
    attributes->sample_period = event->period         ? event->period
                                : event->copies_stack ? STACKS_PER_SECOND
                                                      : SAMPLES_PER_SECOND;
    /* Asked for the period of a fixed-period software event, the kernel samples every single one.
     */
    attributes->sample_type = event->period ? PERF_SAMPLE_IP : PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
    if (!event->copies_stack)
        return;
    attributes->sample_type = PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes->sample_regs_user = REGISTER_MASK;
    attributes->sample_stack_user = STACK_BYTES;
}

bool sampler_open(struct sampler *sampler, const struct sampled_event *event)
{
    *sampler = (struct sampler){.copies_stack = event->copies_stack, .period = event->period};
    errno = EMFILE;
    if (!allowance_take(1))
        return false;
    struct perf_event_attr attributes;
    describe(event, &attributes);
    sampler->descriptor = kernel_open(&attributes, -1, -1);
    sampler->counts = sampler->descriptor >= 0;
    if (!sampler->counts) {
        allowance_return(1);
        return false;
    }
    void *ring = mmap(NULL, mapping_size(sampler), PROT_READ | PROT_WRITE, MAP_SHARED,
                      descriptor_pin(sampler->descriptor), 0);
    descriptor_unpin(sampler->descriptor);
    sampler->ring = ring == MAP_FAILED ? NULL : ring;
    return sampler->ring != NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (sampler->ring)
        munmap(sampler->ring, mapping_size(sampler));
    if (sampler->counts) {
        descriptor_close(sampler->descriptor);
        allowance_return(1);
    }
    *sampler = (struct sampler){0};
}

int32_t sampler_reserve(const struct sampled_event *event)
{
    struct perf_event_attr attributes;
    describe(event, &attributes);
    attributes.pinned = true;
    const struct sampler held = {.descriptor = kernel_open(&attributes, -1, -1), .counts = true};
    struct sampler_count count;
    if (held.descriptor < 0 || sampler_count(&held, &count))
        return held.descriptor;
    descriptor_close(held.descriptor);
    errno = EBUSY;
    return -1;
}

bool sampler_is_filling(const struct sampler *sampler)
{
    return sampler_head(sampler) - sampler_tail(sampler) > RING_BYTES / 8;
}

static uint64_t word_at(const struct sampler *sampler, uint64_t position)
{
    uint64_t word;
    memcpy(&word,
           (const char *)sampler->ring + sampler->ring->data_offset +
               position % ring_bytes(sampler),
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
    if (header.type == PERF_RECORD_SAMPLE && sampler->copies_stack) {
        record->weight = word_at(sampler, tail + 8);
    } else if (header.type == PERF_RECORD_SAMPLE) {
        record->address = word_at(sampler, tail + 8);
        record->weight = sampler->period ? sampler->period : word_at(sampler, tail + 16);
    }
    record->lost = header.type == PERF_RECORD_LOST ? word_at(sampler, tail + 16) : 0;
    record->throttles = header.type == PERF_RECORD_THROTTLE;
    return true;
}

/* Its words are the header, the count with its two times, the kind of registers, those, the room
 * for the stack, that, and how much of the room was filled. */
bool sampler_stack(const struct sampler *sampler, const struct ring_record *record,
                   struct stack_copy *copy)
{
    const uint64_t registers = record->start + 40, stack = registers + 8 * (REGISTER_COUNT + 1UL);
    if (record->end != stack + STACK_BYTES + 8)
        return false;
    *copy = (struct stack_copy){
        .ring = (const uint64_t *)((const char *)sampler->ring + sampler->ring->data_offset),
        .ring_words = STACK_RING_BYTES / 8,
        .first = stack / 8,
        .count = word_at(sampler, record->end - 8) / 8};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        copy->registers[DWARF_NUMBER(i)] = word_at(sampler, registers + 8 * i);
    return true;
}

bool sampler_set_interval(const struct sampler *sampler, uint64_t interval)
{
    const uint64_t setting = sampler->period ? interval : 1 + 1000000000 / interval;
    return descriptor_control(sampler->descriptor, PERF_EVENT_IOC_PERIOD, (uintptr_t)&setting) == 0;
}

bool sampler_take(struct sampler *sampler, const struct ring_record *record)
{
    __u64 expected = record->start;
    return __atomic_compare_exchange_n(&sampler->ring->data_tail, &expected, record->end, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

bool sampler_count(const struct sampler *sampler, struct sampler_count *count)
{
    struct {
        uint64_t events, enabled, running;
    } read = {0};
    const bool ok =
        !sampler->counts || descriptor_read(sampler->descriptor, &read, sizeof read) == sizeof read;
    *count = (struct sampler_count){read.events, {read.running, read.enabled - read.running}};
    return ok;
}
