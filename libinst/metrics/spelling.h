/* One event has many spellings. These functions reduce them to one, without asking the hardware. */
#ifndef INST_METRICS_SPELLING_H
#define INST_METRICS_SPELLING_H

#include "metrics/definitions.h"

/* Upper case, with `.`, `:` and `-` all as `_`. The caller frees results here. */
char *event_fold(const char *name);
/* The name after the architecture's spelling table, with modifiers as libpfm writes them. If the
 * architecture carries the event's code, it is a raw event of support/raw_event.h. */
char *event_respell(const struct definitions *definitions, const char *arch, const char *name);
/* Equal for names that mean the same event on `arch`. */
char *event_key(const struct definitions *definitions, const char *arch, const char *name);
char *respelled_key(const char *respelled);
/* Whether the architecture lists the events with these keys as variants of each other. */
bool events_are_variants(const struct definitions *definitions, const char *arch, const char *first,
                         const char *second);
/* A bit for each counter that can count the event, or 0 if any can or it is not known. */
uint64_t event_counters(const struct definitions *definitions, const char *arch,
                        const char *respelled);

#endif
