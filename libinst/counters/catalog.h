/* Which events exist on this processor, or on the model that LIBPFM_FORCE_PMU names.
 * Nothing here is thread-safe: PAPI's name lookup is not. */
#ifndef INST_COUNTERS_CATALOG_H
#define INST_COUNTERS_CATALOG_H

#include "counters/code.h"
#include "support/text.h"

/* libpfm's name for the processor, or NULL if it does not know it. */
const char *catalog_arch(void);
/* From now on, refuses the names that only libpfm's model gives a meaning. */
void catalog_distrust_model(void);
bool catalog_is_model_wrong(void);
/* Whether any libpfm model goes by this name. */
bool catalog_has_model(const char *name);
/* Whether PAPI has a preset of this name, on this processor or any other. */
bool catalog_is_preset(const char *name);
/* Resolves a name that event_respell() gave. False if there is no such event. */
bool catalog_resolve(const char *name, struct event_code *code);

typedef void (*event_visitor)(void *context, const char *name, const char *description);
/* Visits the generic events, those of the kernel's other PMUs, PAPI's presets and the processor's
 * own events with their masks. */
void catalog_list(event_visitor visit, void *context);

#endif
