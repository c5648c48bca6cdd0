/* The process's sampled call stacks, as a calling context tree for each region. It only grows. One
 * thread at a time may add to it, and any may write it out meanwhile. */
#ifndef INST_SOURCES_SAMPLES_CALL_TREE_H
#define INST_SOURCES_SAMPLES_CALL_TREE_H

#include "core/backtrace.h"
#include "core/source.h"
#include "counters/sampler.h"

struct context;

bool call_tree_start(size_t event_count);
/* These find or add, and give NULL without memory. The first is of the trace's `depth` outermost
 * frames. */
struct context *context_of_trace(uint32_t path, const struct backtrace *trace, size_t depth);
struct context *context_within(struct context *outer, enum frame_kind kind);
/* Adds one sample, which stands for `weight` of the event. */
void context_charge(struct context *context, size_t event, uint64_t weight);

/* `totals` are the events' exact counts. What the samples lack of them is written as unsampled. */
void call_tree_emit(const struct snapshot *snapshot, const struct sampled_event *events,
                    const struct sampler_count *totals);

#endif
