/* What a sample costs the thread that it interrupts: a microsecond or two, and ten times that in a
 * virtual machine. */
#ifndef INST_SOURCES_SAMPLES_SAMPLE_COST_H
#define INST_SOURCES_SAMPLES_SAMPLE_COST_H

#include "counters/sampler.h"

/* In ticks, from a few samples of this clock; 0 if none came. It takes about a millisecond. */
double sample_cost_measure(const struct sampled_event *clock);

#endif
