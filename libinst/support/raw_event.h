/* An event of the cores' counters given by its code, and how that is written: `r01c2`, then
 * modifiers such as `:c=1`, and then perhaps a space and the event's name. */
#ifndef INST_SUPPORT_RAW_EVENT_H
#define INST_SUPPORT_RAW_EVENT_H

#include "support/base.h"

struct raw_event {
    uint64_t config, extra; /* the kernel's config and config1 */
    bool skips_user, counts_kernel;
    const char *name; /* within the parsed text, or NULL */
};

/* False if the text is something else. */
bool raw_event_parse(const char *text, struct raw_event *event);
/* Applies modifiers as libpfm writes them. False if there is one that only libpfm knows. */
bool raw_event_modify(struct raw_event *event, const char *modifiers);
/* The same for equal events. `name` may be NULL. The caller frees the result. */
char *raw_event_write(const struct raw_event *event, const char *name);

#endif
