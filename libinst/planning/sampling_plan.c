#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/precision.h"
#include "metrics/spelling.h"
#include "planning/planning.h"
#include "support/descriptors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* About 20,000 samples a second is as much as a thread can take and still get work done. */
enum { LEAST_CLOCK_PERIOD = 50000, LEAST_CYCLE_PERIOD = 100000, LEAST_HARDWARE_PERIOD = 1000 };

struct precision_request {
    bool is_given;
    uint32_t least, most;
};

static void delete_text(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/* Takes perf's p and P out of a word of modifiers, and returns whether any others are left. */
static bool take_precision_letters(char *word, struct precision_request *request)
{
    const size_t length = strcspn(word, ":");
    uint32_t level = 0;
    if (strspn(word, "ukpP") != length || strcspn(word, "pP") >= length)
        return true;
    for (char *at = word + length; at-- > word;) {
        level += *at == 'p' && level < MOST_PRECISE;
        if (*at == 'p' || *at == 'P')
            delete_text(at, at + 1);
    }
    *request = (struct precision_request){true, level, level ? level : MOST_PRECISE};
    return *word && *word != ':';
}

/* As in perf's cycles:upp and cpu/event=0xd1/P, or libpfm's :precise=2. */
static void take_precision(char *name, struct precision_request *request)
{
    char *slash = strrchr(name, '/');
    *request = (struct precision_request){.most = MOST_PRECISE};
    if (slash)
        take_precision_letters(slash + 1, request);
    for (char *colon = name; (colon = strchr(colon, ':'));) {
        const char *end = strchrnul(colon + 1, ':');
        const uint32_t level = (uint32_t)(end[-1] - '0');
        if (strncasecmp(colon, ":precise=", (size_t)(end - colon - 1)) == 0 &&
            end - colon == sizeof ":precise=" && level <= MOST_PRECISE) {
            *request = (struct precision_request){true, level, level};
            delete_text(colon, end);
        } else if (!take_precision_letters(colon + 1, request)) {
            delete_text(colon, colon + 1);
        } else {
            colon++;
        }
    }
}

static char *take_period(const char *spec, uint64_t *period, struct error *error)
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

static char *parse(const char *spec, uint64_t *period, struct precision_request *precision,
                   struct error *error)
{
    char *name = take_period(spec, period, error);
    if (name)
        take_precision(name, precision);
    return name;
}

char *sample_spec_parse(const char *spec, uint64_t *period, struct error *error)
{
    struct precision_request ignored;
    return parse(spec, period, &ignored, error);
}

/* The user's specifications, and then the plan's events that those do not name. */
static struct strings all_specs(const struct strings *given, const struct definitions *definitions,
                                const struct plan *plan)
{
    struct strings specs = {0}, keys = {0};
    for (size_t i = 0; i < given->count + plan->samples.count; i++) {
        const char *spec =
            i < given->count ? given->items[i] : plan->samples.items[i - given->count];
        struct error ignored;
        uint64_t period;
        char *name = sample_spec_parse(spec, &period, &ignored);
        char *key = event_key(definitions, plan->arch, name ? name : spec);
        if (i < given->count || strings_find(&keys, key) == NO_INDEX)
            strings_add(&specs, spec);
        strings_add(&keys, key);
        free(key);
        free(name);
    }
    strings_clear(&keys);
    return specs;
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

/* Lowers the precision until the event gets a counter beside those already held, and holds that.
 * If it gets none, it keeps the best that the kernel accepts, and shares. Returns a handle or -1.
 */
static int32_t reserve_at_best(struct sampled_event *event, uint32_t most)
{
    uint32_t accepted = 0;
    for (uint32_t level = most + 1; level-- > 0;) {
        event->precision = level;
        const int32_t held = sampler_reserve(event);
        if (held >= 0)
            return held;
        if (errno == EBUSY && !accepted)
            accepted = level;
    }
    event->precision = accepted;
    return -1;
}

/* An event on its way to being sampled. */
struct wish {
    struct precision_request asked;
    uint32_t most_precise;
    int32_t held;
};

static struct wish prepare_event(struct sampled_event *event, const struct definitions *definitions,
                                 const char *arch, const char *spec)
{
    struct error error;
    struct wish wish = {.held = -1};
    *event = (struct sampled_event){0};
    event->name = parse(spec, &event->period, &wish.asked, &error);
    if (!event->name) {
        event->name = must_strdup(spec);
        event->cause = must_strdup(error.text);
        return wish;
    }
    char *respelled = event_respell(definitions, arch, event->name);
    const bool like_cycles = follows_the_clock(definitions, arch, event->name);
    catalog_resolve(respelled, &event->code);
    choose_period(event, like_cycles);
    event->cause = sampling_problem(event, respelled);
    free(respelled);
    /* The kernel makes cycles precise with another event, on a general counter. */
    if (!event->cause && precision_may_be_tried(&event->code, like_cycles && wish.asked.is_given))
        wish.most_precise = wish.asked.most;
    return wish;
}

static void remark_on_precision(struct sampled_event *event, const struct precision_request *asked)
{
    if (event->precision >= asked->least)
        return;
    char *earlier = event->remark;
    event->remark = must_format(
        "%s%s%s cannot be sampled at precision %" PRIu32 " here; lowered to %" PRIu32,
        earlier ? earlier : "", earlier ? "; " : "", event->name, asked->least, event->precision);
    free(earlier);
}

static struct plan *plan_again(struct plan *alone, const struct definitions *definitions,
                               const struct request *request, const struct view *view)
{
    struct plan *plan = plan_create(definitions, request, view);
    for (struct planned_event *event = plan->events; event < plan->events + plan->event_count;
         event++) {
        if (!event->cause || strcmp(event->cause, NEVER_SCHEDULED) != 0)
            continue;
        free(event->cause);
        event->cause = must_strdup("never scheduled: the sampled events leave no counter for it; "
                                   "sample fewer, or count it in another run");
    }
    strings_clear(&plan->samples);
    plan->samples = alone->samples;
    alone->samples = (struct strings){0};
    plan_destroy(alone);
    return plan;
}

/* Only a plan says what its analyses sample. So it is made again, with those counters held. */
struct plan *plan_with_sampling(const struct definitions *definitions,
                                const struct request *request, const struct view *view,
                                struct sampled_events *sampling)
{
    struct plan *plan = plan_create(definitions, request, view);
    struct strings specs = all_specs(&request->samples, definitions, plan);
    struct wish wishes[MAX_SAMPLED_EVENTS];
    sampling->is_cut = specs.count > MAX_SAMPLED_EVENTS;
    const size_t count = sampling->count = sampling->is_cut ? MAX_SAMPLED_EVENTS : specs.count;
    for (size_t i = 0; i < count; i++)
        wishes[i] = prepare_event(&sampling->events[i], definitions, plan->arch, specs.items[i]);
    strings_clear(&specs);
    bool holds_counters = false;
    for (size_t i = 0; i < count; i++) {
        struct sampled_event *event = &sampling->events[i];
        if (event->cause || event->code.software)
            continue;
        wishes[i].held = reserve_at_best(event, wishes[i].most_precise);
        holds_counters |= wishes[i].held >= 0;
        remark_on_precision(event, &wishes[i].asked);
    }
    if (holds_counters && plan_counts_in_hardware(plan))
        plan = plan_again(plan, definitions, request, view);
    for (size_t i = 0; i < count; i++)
        descriptor_close(wishes[i].held);
    return plan;
}

void sampled_events_clear(struct sampled_events *sampling)
{
    for (size_t i = 0; i < sampling->count; i++) {
        free(sampling->events[i].name);
        free(sampling->events[i].cause);
        free(sampling->events[i].remark);
    }
    sampling->count = 0;
}
