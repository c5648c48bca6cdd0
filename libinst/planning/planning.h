/* From a request to what this machine will really count and sample, found by trying it. */
#ifndef INST_PLANNING_PLANNING_H
#define INST_PLANNING_PLANNING_H

#include "counters/plan.h"
#include "counters/sampler.h"
#include "metrics/request.h"

/* The architecture of this machine, as the definitions name it. */
const char *plan_arch(const struct definitions *definitions);
/* Tries every event and group on the calling thread. */
struct plan *plan_create(const struct definitions *definitions, const struct request *request,
                         const struct view *view);

/* Splits EVENT[:sa=N]. The caller frees the name; `period` is 0 if none is given. */
char *sample_spec_parse(const char *spec, uint64_t *period, struct error *error);
/* Adds the plan's events to the user's specifications, unless those name them already. */
void sample_specs_complete(struct strings *specs, const struct definitions *definitions,
                           const struct plan *plan);
void sampled_event_prepare(struct sampled_event *event, const struct definitions *definitions,
                           const char *arch, const char *spec);
void sampled_event_clear(struct sampled_event *event);

#endif
