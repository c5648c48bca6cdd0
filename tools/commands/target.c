#include "tools/commands/target.h"

#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/probe.h"
#include "metrics/spelling.h"
#include "planning/planning.h"
#include "support/names.h"
#include "tools/definitions/files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool target_open(struct target *target, const struct options *options, struct error *error)
{
    *target =
        (struct target){.definitions = definitions_from_files(NULL, &options->defs, NULL, error),
                        .is_named = options->arch != NULL};
    if (!target->definitions)
        return false;
    plan_want_components(target->definitions, &options->request);
    if (options->arch) {
        const char *known = arch_from_user(target->definitions, options->arch, error);
        target->arch = known ? known : options->arch;
        setenv("LIBPFM_FORCE_PMU", target->arch, 1);
        unsetenv("LIBPFM_DISABLED_PMUS");
        target->is_checked = catalog_arch() && strcasecmp(catalog_arch(), target->arch) == 0;
        if (!target->is_checked && !known)
            return false;
        strings_split(&target->constants, "smt_on=0 threads_per_core=1", " ");
    } else {
        if (!plan_check_arch(target->definitions, error))
            return false;
        target->arch = plan_arch(target->definitions);
        target->is_checked = true;
        machine_constants(&target->constants);
    }
    for (size_t i = 0; i < options->request.constants.count; i++)
        strings_add(&target->constants, options->request.constants.items[i]);
    return true;
}

void target_close(struct target *target)
{
    definitions_destroy(target->definitions);
    strings_clear(&target->constants);
}

enum countable target_has_event(void *context, const char *respelled)
{
    const struct target *target = context;
    struct event_code code;
    if (target->is_named && strchr(respelled, '/'))
        return starts_with(respelled, "uncore") || starts_with(respelled, "power/")
                   ? COUNTABLE_NODE_WIDE
               : starts_with(respelled, "cpu") || starts_with(respelled, "arm")
                   ? COUNTABLE_HARDWARE
                   : COUNTABLE_SOFTWARE;
    const bool known = catalog_resolve(respelled, &code);
    /* A PAPI that knows no presets here must not make a listed model seem to have them all. */
    const bool is_listed = strcmp(target->arch, ANY_ARCH) != 0;
    if (!known && (target->is_checked || (is_listed && starts_with(respelled, "PAPI_"))))
        return COUNTABLE_NOT;
    return code.node_wide                   ? COUNTABLE_NODE_WIDE
           : code.software || code.off_core ? COUNTABLE_SOFTWARE
                                            : COUNTABLE_HARDWARE;
}

static void add_name(void *names, const char *name, const char *description)
{
    (void)description;
    strings_add(names, name);
}

static void add_defined_names(const struct definitions *definitions, struct strings *names)
{
    for (size_t i = 0; i < definitions->architecture_count; i++) {
        for (size_t k = 0; k < definitions->architectures[i].spelled.count; k++) {
            strings_add(names, definitions->architectures[i].spelled.items[k]);
            strings_add(names, definitions->architectures[i].targets.items[k]);
        }
        for (size_t k = 0; k < definitions->architectures[i].code_count; k++)
            strings_add(names, definitions->architectures[i].codes[k].name);
    }
    for (size_t i = 0; i < definitions->events.count; i++)
        strings_add(names, definitions->events.items[i]);
}

/* Names the modifier, such as c=300, if the event is known without it. */
static void blame_modifier(const char *respelled, struct error *error)
{
    for (const char *colon = respelled; (colon = strchr(colon, ':')); colon++) {
        const char *modifier = colon + 1;
        const size_t length = strcspn(modifier, ":");
        char *rest = must_format("%.*s%s", (int)(colon - respelled), respelled, modifier + length);
        struct event_code code;
        if (memchr(modifier, '=', length) && catalog_resolve(rest, &code))
            fail(
                error,
                "event '%s' cannot take '%.*s': the modifier is unknown, or its value out of range",
                rest, (int)length, modifier);
        free(rest);
    }
}

bool check_event_name(const struct definitions *definitions, const char *arch, const char *name,
                      bool must_be_near, struct error *error)
{
    char *respelled = event_respell(definitions, arch, name), *folded = event_fold(name);
    struct event_code code;
    bool known = strchr(name, '/') || strstr(name, COMPONENT_MARK) ||
                 catalog_resolve(respelled, &code) || catalog_is_preset(respelled);
    struct strings names = {0};
    if (!known) {
        catalog_list(add_name, &names);
        const size_t own = names.count;
        add_defined_names(definitions, &names);
        /* Another model's event is no slip: the run records that it is missing here. */
        for (size_t i = own; i < names.count && !known; i++) {
            char *other = event_fold(names.items[i]);
            known = strcmp(other, folded) == 0;
            free(other);
        }
    }
    if (!known) {
        fail(error, "unknown event '%s' on %s", name,
             catalog_arch() ? catalog_arch() : "this processor");
        const size_t plain = strlen(error->text);
        suggest_names(error, name, &names);
        known = must_be_near && strlen(error->text) == plain;
        if (strlen(error->text) == plain)
            fail(error, "%s; %s", error->text,
                 looks_like_tracepoint(name) ? NO_SUCH_TRACEPOINT : "see inst list events");
        blame_modifier(respelled, error);
    }
    strings_clear(&names);
    free(respelled);
    free(folded);
    return known;
}

char *explain_need(const struct selection *selection, const struct need *need)
{
    if (need->met)
        return NULL;
    if (need->reason || !need->missing.count)
        return must_strdup(need->reason ? need->reason : "it has no formula for this processor");
    return must_format("%s has no event %s", selection->arch,
                       selection->candidates[need->missing.items[0]].name);
}
