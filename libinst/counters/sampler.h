/* Event-based sampling of the calling thread. The kernel writes samples into a ring, so the
 * program gets no signal and loses no handler. */
#ifndef INST_COUNTERS_SAMPLER_H
#define INST_COUNTERS_SAMPLER_H

#include "counters/code.h"
#include "support/unwind_table.h"

#include <linux/perf_event.h>

enum { MAX_SAMPLED_EVENTS = 8, SAMPLES_PER_SECOND = 1000 };

struct sampled_event {
    char *name;
    char *cause;  /* NULL if it can be sampled */
    char *remark; /* NULL unless the sample-after value was raised */
    struct event_code code;
    uint64_t period; /* the sample-after value; 0 lets the kernel adapt it as the run goes */
    bool copies_stack;
};

struct sampler {
    int32_t descriptor;
    bool counts, copies_stack;
    struct perf_event_mmap_page *ring; /* NULL unless it samples too */
    uint64_t period;
};

/* What the kernel wrote between two positions of the ring. */
struct ring_record {
    uint64_t start, end;
    /* The weight is 0 unless it is a sample. It is the events that the sample stands for, or with a
     * stack all events so far. */
    uint64_t address, weight;
    uint64_t lost, throttles;
};

/* Without memory for a ring this fails, but counts on until closed, so that the gap is known. */
bool sampler_open(struct sampler *sampler, const struct sampled_event *event);
void sampler_close(struct sampler *sampler);

static inline uint64_t sampler_head(const struct sampler *sampler)
{
    return __atomic_load_n(&sampler->ring->data_head, __ATOMIC_ACQUIRE);
}

static inline uint64_t sampler_tail(const struct sampler *sampler)
{
    return __atomic_load_n(&sampler->ring->data_tail, __ATOMIC_ACQUIRE);
}

/* Whether so much is untaken that samples may soon be lost. */
bool sampler_is_filling(const struct sampler *sampler);

/* The rest may be called by many threads at once, and in signal handlers. */

/* The oldest record before `head`. It is only sound if sampler_take() then succeeds. */
bool sampler_peek(const struct sampler *sampler, uint64_t head, struct ring_record *record);
/* The sample's stack, which lasts until it is taken. False if it has none. */
bool sampler_stack(const struct sampler *sampler, const struct ring_record *record,
                   struct stack_copy *copy);
/* The nanoseconds between samples from now on, of a clock or of an event without a period. */
bool sampler_set_interval(const struct sampler *sampler, uint64_t interval);
/* False if another thread took it first. */
bool sampler_take(struct sampler *sampler, const struct ring_record *record);
/* The exact count since opening. False if the program has closed the counter. */
bool sampler_count(const struct sampler *sampler, uint64_t *count);

#endif
