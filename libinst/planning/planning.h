/* From a request to what this machine will really count and sample, found by trying it. */
#ifndef INST_PLANNING_PLANNING_H
#define INST_PLANNING_PLANNING_H

#include "counters/plan.h"
#include "counters/sampler.h"
#include "metrics/request.h"

/* Keeps the PAPI components that the events name. Call it before anything starts PAPI. */
void plan_want_components(const struct definitions *definitions, const struct request *request);
/* Fails if INST_ARCH names no architecture, in which case it is ignored. */
bool plan_check_arch(const struct definitions *definitions, struct error *error);
/* The architecture of this machine, or of INST_ARCH, as the definitions name it. If libpfm's model
 * is another, its event names are refused from then on. */
const char *plan_arch(const struct definitions *definitions);
/* Why that cannot be right for this machine, or NULL. The caller frees it. */
char *plan_doubt_arch(const struct definitions *definitions, const char *arch);
/* Tries every event and group on the calling thread. */
struct plan *plan_create(const struct definitions *definitions, const struct request *request,
                         const struct view *view);

/* The same, and what the request and its analyses sample. Sampled events get their counters first.
 * The caller clears `sampling`. */
struct plan *plan_with_sampling(const struct definitions *definitions,
                                const struct request *request, const struct view *view,
                                struct sampled_events *sampling);
void sampled_events_clear(struct sampled_events *sampling);

/* Takes :sa=N and a precision such as :pp off the event's name, which the caller frees. `period` is
 * 0 if none is given. */
char *sample_spec_parse(const char *spec, uint64_t *period, struct error *error);

#endif
