#include "counters/catalog.h"
#include "counters/machine.h"
#include "metrics/spelling.h"
#include "planning/planning.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* About 20,000 samples a second is as much as a thread can take and still get work done. */
enum { LEAST_CLOCK_PERIOD = 50000, LEAST_CYCLE_PERIOD = 100000, LEAST_HARDWARE_PERIOD = 1000 };

char *sample_spec_parse(const char *spec, uint64_t *period, struct error *error)
{
    const char *option = strcasestr(spec, ":sa=");
    *period = 0;
    if (!option)
        return must_strdup(spec);
    char *end;
    const double given = strtod(option + strlen(":sa="), &end);
    if (!(given >= 1 && given < 1e18) || (*end && *end != ':')) {
        fail(error, "in '%s', sa= takes the number of events between samples, 1 or more", spec);
        return NULL;
    }
    *period = (uint64_t)given;
    return must_format("%.*s%s", (int)(option - spec), spec, end);
}

void sample_specs_complete(struct strings *specs, const struct definitions *definitions,
                           const struct plan *plan)
{
    struct strings keys = {0};
    for (size_t i = 0, given = specs->count; i < given + plan->samples.count; i++) {
        const char *spec = i < given ? specs->items[i] : plan->samples.items[i - given];
        struct error ignored;
        uint64_t period;
        char *name = sample_spec_parse(spec, &period, &ignored);
        char *key = event_key(definitions, plan->arch, name ? name : spec);
        if (i >= given && strings_find(&keys, key) == NO_INDEX)
            strings_add(specs, spec);
        strings_add(&keys, key);
        free(key);
        free(name);
    }
    strings_clear(&keys);
}

static bool follows_the_clock(const struct definitions *definitions, const char *arch,
                              const char *name)
{
    static const char *const names[] = {"cycles", "instructions", "ref-cycles"};
    char *key = event_key(definitions, arch, name);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *other = event_key(definitions, arch, names[i]);
        found |= strcmp(key, other) == 0;
        free(other);
    }
    free(key);
    return found;
}

static void choose_period(struct sampled_event *event, bool like_cycles)
{
    const uint64_t least = event->code.is_clock   ? LEAST_CLOCK_PERIOD
                           : like_cycles          ? LEAST_CYCLE_PERIOD
                           : event->code.software ? 1
                                                  : LEAST_HARDWARE_PERIOD;
    if (!event->period) {
        const double per_second = event->code.is_clock ? 1e9
                                  : like_cycles        ? machine_nominal_hz()
                                                       : 0;
        event->period = (uint64_t)(per_second / SAMPLES_PER_SECOND);
    } else if (event->period < least) {
        event->remark = must_format("sampling %s after every %" PRIu64
                                    " events would swamp the machine; raised to %" PRIu64,
                                    event->name, event->period, least);
        event->period = least;
    }
}

static char *sampling_problem(const struct sampled_event *event, const char *respelled)
{
    struct probe_result counted;
    probe_event(respelled, &counted);
    if (counted.cause)
        return counted.cause;
    if (!event->code.has_kernel || event->code.node_wide)
        return must_strdup("only a single event of a thread can be sampled, not a derived or "
                           "socket-wide one; name a native event");
    struct sampler trial;
    char *problem = sampler_open(&trial, event) ? NULL : probe_explain(errno, &event->code);
    sampler_close(&trial);
    return problem;
}

void sampled_event_prepare(struct sampled_event *event, const struct definitions *definitions,
                           const char *arch, const char *spec)
{
    struct error error;
    *event = (struct sampled_event){0};
    event->name = sample_spec_parse(spec, &event->period, &error);
    if (!event->name) {
        event->name = must_strdup(spec);
        event->cause = must_strdup(error.text);
        return;
    }
    char *respelled = event_respell(definitions, arch, event->name);
    catalog_resolve(respelled, &event->code);
    choose_period(event, follows_the_clock(definitions, arch, event->name));
    event->cause = sampling_problem(event, respelled);
    free(respelled);
}

void sampled_event_clear(struct sampled_event *event)
{
    free(event->name);
    free(event->cause);
    free(event->remark);
}
