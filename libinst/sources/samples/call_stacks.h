/* Turns a thread's copied stacks into weights in the call tree.
 *
 * A sample stands for what its event has counted since the one before. The rate halves each time
 * that the thread's age doubles, so the cost of a run grows only with the logarithm of its length.
 *
 * Where the kernel may not be sampled, the clock's samples that fall there are missing. File I/O
 * then takes its own samples, one for each period that it has lasted. What is still missing between
 * two samples goes to the callers that both share. */
#ifndef INST_SOURCES_SAMPLES_CALL_STACKS_H
#define INST_SOURCES_SAMPLES_CALL_STACKS_H

#include "core/settings.h"
#include "sources/samples/call_tree.h"

/* One event's stacks on one thread. */
struct stack_trail {
    size_t event;
    uint64_t charged; /* of the sampler's count */
    _Atomic uint32_t halvings;
    int64_t began_at; /* in nanoseconds */
    size_t depth;
    uint32_t functions[MOST_FRAMES]; /* the low bits of the last sample's, outermost first */
};

/* The events whose stacks are sampled: the clock, and then some of the settings'. */
const struct sampled_event *call_stacks_start(const struct settings *settings, size_t *count);
void stack_trail_begin(struct stack_trail *trail, size_t event);
/* The nanoseconds between its samples. */
uint64_t stack_trail_period(const struct stack_trail *trail);
/* The seconds in which its ring fills to a half. */
double stack_trail_patience(const struct stack_trail *trail);

/* The rest is for one thread at a time. False if another is at it, or was interrupted there. */
bool call_stacks_take(void);
void call_stacks_release(void);

void stack_trail_add(struct stack_trail *trail, const struct sampler *sampler,
                     const struct ring_record *record, uint32_t path);
/* Call this when the ring is empty. */
void stack_trail_slow_down(struct stack_trail *trail, struct sampler *sampler);
/* The calling thread's stack, for so many nanoseconds of file I/O. */
void stack_trail_add_own(struct stack_trail *trail, const struct sampler *sampler, uint32_t path,
                         uint64_t time);

#endif
