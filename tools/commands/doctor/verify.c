#include "tools/commands/doctor/verify.h"

#include "counters/catalog.h"
#include "counters/machine.h"
#include "counters/probe.h"
#include "counters/sysfs.h"
#include "support/names.h"
#include "tools/commands/doctor/trial.h"
#include "tools/definitions/calibration.h"
#include "tools/views/format.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* What disturbs a kernel seldom does so every time. */
enum { ATTEMPTS = 3 };

struct verifier {
    const struct target *target;
    struct page page;
    struct selection *selection;
    struct view view;               /* empty for all metrics */
    struct strings checked, failed; /* ids */
};

/* One metric on the kernel at hand. */
struct check {
    const struct metric *metric;
    const struct expectation *expected;
    double measured;
    bool is_counted, has_passed;
    char *detail; /* the counts if it failed, or why it was not counted */
};

static enum countable really_counts(void *context, const char *respelled)
{
    (void)context;
    struct probe_result result;
    probe_event(respelled, &result);
    free(result.cause);
    return result.countable;
}

static bool is_wanted(const struct verifier *verifier, const struct metric *metric)
{
    if (verifier->view.count && !view_has(&verifier->view, metric))
        return false;
    const struct need *need = selection_need(verifier->selection, metric);
    return need->met && need->events.count;
}

static const struct expectation *expectation_on(const struct target *target,
                                                const struct metric *metric, const char *kernel)
{
    for (size_t i = metric->expectation_count; i-- > 0;) {
        const struct expectation *expected = &metric->expectations[i];
        if (!names_match(expected->kernel, kernel))
            continue;
        for (size_t k = 0; k < expected->exceptions.count; k++)
            if (arch_is_like(target->definitions, target->arch, expected->exceptions.items[k]))
                return NULL;
        return expected;
    }
    return NULL;
}

static void judge(struct check *check, struct trial *trial)
{
    const struct value value = trial_value(trial, check->metric);
    /* Dividing by a count of 0 is the events' fault, and not being counted is not. */
    char *counts = trial_counts(trial, check->metric);
    const bool has_value = value.quality != QUALITY_UNAVAILABLE;
    check->is_counted = has_value || (value.note && strcmp(value.note, DIVISION_BY_ZERO) == 0);
    check->measured = has_value ? value.number : NAN;
    check->has_passed =
        check->measured >= check->expected->least && check->measured <= check->expected->most;
    free(check->detail);
    check->detail = must_strdup(check->is_counted || !value.note ? counts : value.note);
    free(counts);
}

/* Returns whether any check has yet to pass. */
static bool attempt(const struct verifier *verifier, const struct kernel *kernel,
                    struct arena *arena, struct check *checks, size_t count)
{
    struct strings metrics = {0};
    bool has_failure = false;
    for (size_t i = 0; i < count; i++)
        if (!checks[i].has_passed)
            strings_add(&metrics, checks[i].metric->naming.id);
    struct trial *trial = trial_run(verifier->target, &metrics, kernel, arena);
    for (size_t i = 0; i < count; i++) {
        if (!checks[i].has_passed)
            judge(&checks[i], trial);
        has_failure |= !checks[i].has_passed;
    }
    trial_destroy(trial);
    strings_clear(&metrics);
    return has_failure;
}

static void print_check(struct verifier *verifier, const struct check *check)
{
    const struct metric *metric = check->metric;
    char *range = must_format("%s to %s", figure_of(check->expected->least, metric->unit).text,
                              figure_of(check->expected->most, metric->unit).text);
    printf("  ");
    print_fitted(&verifier->page, metric->naming.name, 39);
    printf(" %17s %8s  %s\n", range, figure_of(check->measured, metric->unit).text,
           check->has_passed   ? "ok"
           : check->is_counted ? "FAILED"
                               : "not run");
    free(range);
    if (!check->has_passed)
        print_wrapped(&verifier->page, 6, 6, "%s", check->detail);
    if (check->is_counted)
        strings_add_once(&verifier->checked, metric->naming.id);
    if (check->is_counted && !check->has_passed)
        strings_add_once(&verifier->failed, metric->naming.id);
}

static void verify_on(struct verifier *verifier, const struct kernel *kernel)
{
    const struct definitions *definitions = verifier->target->definitions;
    struct check *checks = NULL;
    size_t count = 0;
    for (const struct metric *metric = definitions->metrics;
         metric < definitions->metrics + definitions->metric_count; metric++) {
        const struct expectation *expected = expectation_on(verifier->target, metric, kernel->name);
        if (expected && is_wanted(verifier, metric))
            *APPEND(checks, count) = (struct check){.metric = metric, .expected = expected};
    }
    if (!count)
        return;
    struct arena arena = {0};
    const char *obstacle = kernel->prepare ? kernel->prepare(&arena) : NULL;
    print_wrapped(&verifier->page, 0, 2, "%s: %s%s%s", kernel->name, kernel->description,
                  obstacle ? "; not run, since " : "", obstacle ? obstacle : "");
    for (size_t tries = 0; !obstacle && tries < ATTEMPTS; tries++)
        if (!attempt(verifier, kernel, &arena, checks, count))
            break;
    arena_clear(&arena);
    for (size_t i = 0; i < count; i++) {
        if (!obstacle)
            print_check(verifier, &checks[i]);
        free(checks[i].detail);
    }
    fflush(stdout);
    free(checks);
}

static void print_machine(const struct verifier *verifier, const char *processor)
{
    struct utsname system;
    char *id = machine_processor_id(), *constants = strings_join(&verifier->target->constants, " ");
    uname(&system);
    print_wrapped(
        &verifier->page, 0, 2,
        "inst " PACKAGE_VERSION " on %s (%s), taken as %s; PAPI takes it as %s; Linux %s; "
        "perf_event_paranoid %d; %s",
        processor, id, verifier->target->arch, catalog_arch() ? catalog_arch() : "unknown",
        system.release, machine_paranoia(), constants);
    printf("\n  %-39s %17s %8s  %s\n", "Metric", "Expected", "Measured", "Verdict");
    free(constants);
    free(id);
}

static void print_list(const struct verifier *verifier, const char *lead,
                       const struct strings *names)
{
    char *joined = strings_join(names, ", ");
    if (names->count)
        print_wrapped(&verifier->page, 0, 2, "%s: %s.", lead, joined);
    free(joined);
}

static void print_verdict(const struct verifier *verifier)
{
    const struct definitions *definitions = verifier->target->definitions;
    struct strings unchecked = {0};
    for (const struct metric *metric = definitions->metrics;
         metric < definitions->metrics + definitions->metric_count; metric++) {
        if (!is_wanted(verifier, metric) ||
            strings_find(&verifier->checked, metric->naming.id) != NO_INDEX)
            continue;
        const struct index_set *events = &selection_need(verifier->selection, metric)->events;
        for (size_t i = 0; i < events->count; i++)
            if (verifier->selection->candidates[events->items[i]].countable != COUNTABLE_SOFTWARE)
                strings_add_once(&unchecked, metric->naming.name);
    }
    printf("\n%zu of %zu metrics passed.\n", verifier->checked.count - verifier->failed.count,
           verifier->checked.count);
    print_list(verifier, "No check of their own", &unchecked);
    print_list(verifier,
               "Marked as doubtful on this processor, until they pass (try again on an idle node)",
               &verifier->failed);
    strings_clear(&unchecked);
}

/* The caches that a kernel has warmed are one CPU's, and the events do not count on an efficiency
 * core. */
static void stay_on_one_cpu(void)
{
    cpu_set_t allowed, efficient, one;
    size_t cpu = (size_t)sched_getcpu();
    sysfs_efficiency_cores(&efficient);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t other = 0; other < CPU_SETSIZE && CPU_ISSET(cpu, &efficient); other++)
        cpu = CPU_ISSET(other, &allowed) ? other : cpu;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

enum status verify(const struct target *target, const struct request *request)
{
    struct verifier verifier = {.target = target, .page = page_for(stdout)};
    struct error error;
    if (!request_is_empty(request) &&
        !view_build(&verifier.view, target->definitions, request, target->arch, &error)) {
        view_clear(&verifier.view);
        return complain(STATUS_USAGE, "%s", error.text);
    }
    char *problem = probe_hardware_problem(), *processor = machine_processor();
    bool ok = !problem || fail(&error, "nothing can be verified: %s", problem);
    if (ok) {
        stay_on_one_cpu();
        verifier.selection = selection_create(target->definitions, target->arch, &target->constants,
                                              really_counts, NULL);
        print_machine(&verifier, processor);
        for (const struct kernel *kernel = kernels; kernel->name; kernel++)
            verify_on(&verifier, kernel);
        print_verdict(&verifier);
        ok =
            verifier.checked.count
                ? doubts_store(processor, target->arch, &verifier.checked, &verifier.failed, &error)
                : fail(&error, "none of these metrics has both a check and its events here");
    }
    const enum status status = !ok                     ? complain(STATUS_FAILED, "%s", error.text)
                               : verifier.failed.count ? STATUS_REGRESSION
                                                       : STATUS_DONE;
    selection_destroy(verifier.selection);
    view_clear(&verifier.view);
    strings_clear(&verifier.checked);
    strings_clear(&verifier.failed);
    free(processor);
    free(problem);
    return status;
}
