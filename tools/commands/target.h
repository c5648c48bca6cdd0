/* The processor that `list`, `plan` and `import` speak about: this one, or a named model. */
#ifndef INST_TOOLS_COMMANDS_TARGET_H
#define INST_TOOLS_COMMANDS_TARGET_H

#include "metrics/selection.h"
#include "tools/commands/cli.h"

struct target {
    struct definitions *definitions;
    const char *arch;
    bool is_named;   /* by --arch */
    bool is_checked; /* libpfm has its event names */
    struct strings constants;
};

/* Loads the definitions and settles the model. Call it before anything else starts PAPI. */
bool target_open(struct target *target, const struct options *options, struct error *error);
void target_close(struct target *target);
/* An event_probe that asks whether the model has the event, not whether it counts here. */
enum countable target_has_event(void *target, const char *respelled);
/* Fails, with the nearest names, for an event that no known processor has. */
bool check_event_name(const struct definitions *definitions, const char *arch, const char *name,
                      bool must_be_near, struct error *error);
/* Why the metric cannot be had, or NULL. The caller frees it. */
char *explain_need(const struct selection *selection, const struct need *need);

#endif
