/* Event-based sampling of the calling thread. The kernel writes samples into a ring, so the
 * program gets no signal and loses no handler. */
#ifndef INST_COUNTERS_SAMPLER_H
#define INST_COUNTERS_SAMPLER_H

#include "counters/backend.h"
#include "support/unwind_table.h"

#include <linux/perf_event.h>

enum { MAX_SAMPLED_EVENTS = 8, SAMPLES_PER_SECOND = 1000 };

struct sampled_event {
    char *name;
    char *cause;  /* NULL if it can be sampled */
    char *remark; /* NULL if it is sampled as was asked */
    struct event_code code;
    uint64_t period; /* the sample-after value; 0 lets the kernel adapt it as the run goes */
    bool copies_stack;
    uint32_t precision; /* a level of counters/precision.h */
};

/* All the events whose addresses are sampled. */
struct sampled_events {
    struct sampled_event events[MAX_SAMPLED_EVENTS];
    size_t count;
    bool is_cut; /* more were asked for */
};

/* A sampler shares the counters with other events, so its count is of the time that it had one. */
struct sampler_count {
    uint64_t events;
    struct group_times times;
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
/* Holds a counter as the sampler would, so that nothing tried meanwhile gets it. Returns a handle
 * of support/descriptors.h, or -1 with errno, which is EBUSY if no counter is free. */
int32_t sampler_reserve(const struct sampled_event *event);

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
/* The count since opening. False if the program has closed the counter. */
bool sampler_count(const struct sampler *sampler, struct sampler_count *count);

#endif
