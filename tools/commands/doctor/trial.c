#include "tools/commands/doctor/trial.h"

#include "counters/meter.h"
#include "counters/node_counter.h"
#include "metrics/spelling.h"
#include "planning/planning.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

struct trial {
    const struct target *target;
    struct plan *plan;
    struct tally {
        double sum, passes;
        bool is_used; /* by the metric that is being explained */
    } * tallies;      /* by the plan's event */
    struct model model;
    struct row_source source;
    struct evaluator *evaluator;
};

static void add_pass(struct tally *tally, double count)
{
    tally->sum += count;
    tally->passes++;
}

static void run_named(const struct kernel *kernel, struct arena *arena)
{
    char own_name[16];
    prctl(PR_GET_NAME, own_name);
    prctl(PR_SET_NAME, kernel->name);
    kernel->run(arena);
    prctl(PR_SET_NAME, own_name);
}

static void count_group(struct trial *trial, size_t group, const struct kernel *kernel,
                        struct arena *arena)
{
    const struct plan *plan = trial->plan;
    struct meter *meter = must_alloc(1, meter_size(plan));
    uint64_t *counts = must_alloc(meter_width(plan), sizeof *counts);
    meter_open(meter, plan, group);
    run_named(kernel, arena);
    const bool is_read = meter_advance(meter, counts, 0);
    meter_close(meter);
    for (size_t e = 0; is_read && e < plan->event_count; e++)
        if (plan_set_has(&plan->beside, e) ||
            (plan->group_count && plan_set_has(&plan->groups[group], e)))
            add_pass(&trial->tallies[e], (double)counts[e]);
    free(counts);
    free(meter);
}

static void count_node_wide(struct trial *trial, size_t event, const struct kernel *kernel,
                            struct arena *arena)
{
    const struct planned_event *planned = &trial->plan->events[event];
    struct node_counter *counter = node_counter_open(planned->respelled, &planned->code);
    double before, after, coverage;
    if (counter && node_counter_read(counter, &before, &coverage)) {
        run_named(kernel, arena);
        if (node_counter_read(counter, &after, &coverage))
            add_pass(&trial->tallies[event], after - before);
    }
    node_counter_close(counter);
}

static bool has_model(void *context, const void *row, size_t model)
{
    (void)context, (void)row;
    return model == 0;
}

static struct value mean_count(void *context, const void *row, size_t model, size_t event)
{
    (void)row, (void)model;
    const struct trial *trial = context;
    const struct definitions *definitions = trial->target->definitions;
    struct value value = value_unavailable(NOTE_NOT_COLLECTED, "its events were not counted");
    char *wanted = event_key(definitions, trial->model.arch, definitions->events.items[event]);
    for (size_t e = 0; e < trial->plan->event_count; e++) {
        const struct planned_event *planned = &trial->plan->events[e];
        struct tally *tally = &trial->tallies[e];
        char *key = respelled_key(planned->respelled);
        if (strcmp(key, wanted) == 0) {
            tally->is_used = true;
            value = tally->passes > 0
                        ? value_exact(tally->sum / tally->passes)
                        : value_unavailable(NOTE_CAUSE,
                                            planned->cause ? planned->cause : NEVER_SCHEDULED);
        }
        free(key);
    }
    free(wanted);
    return value;
}

static struct value no_declared_measure(void *context, const void *row, const char *name)
{
    (void)context, (void)row, (void)name;
    return value_unavailable(NOTE_CAUSE, "a kernel has counts only, and no measures");
}

static struct value no_measure(void *context, const void *row, enum measure measure)
{
    return no_declared_measure(context, row, measures[measure].name);
}

static const char *whole_program(void *context, const void *row)
{
    (void)context, (void)row;
    return "program";
}

static const void *no_region(void *context, size_t position)
{
    (void)context, (void)position;
    return NULL;
}

struct trial *trial_run(const struct target *target, const struct strings *metrics,
                        const struct kernel *kernel, struct arena *arena)
{
    const struct request request = {.metrics = *metrics, .constants = target->constants};
    struct trial *trial = must_alloc(1, sizeof *trial);
    struct view view;
    struct error ignored;
    view_build(&view, target->definitions, &request, target->arch, &ignored);
    *trial = (struct trial){.target = target,
                            .plan = plan_create(target->definitions, &request, &view),
                            .model = {.arch = target->arch, .constants = &target->constants},
                            .source = {trial, has_model, mean_count, no_measure, whole_program,
                                       no_declared_measure, no_region}};
    view_clear(&view);
    trial->tallies = must_alloc(trial->plan->event_count, sizeof *trial->tallies);
    trial->evaluator =
        evaluator_create(target->definitions, &trial->model, 1, &trial->source, NULL);
    kernel->run(arena); /* to warm the caches */
    for (size_t group = 0; group == 0 || group < trial->plan->group_count; group++)
        count_group(trial, group, kernel, arena);
    for (size_t e = 0; e < trial->plan->event_count; e++)
        if (trial->plan->events[e].countable == COUNTABLE_NODE_WIDE && !trial->tallies[e].passes)
            count_node_wide(trial, e, kernel, arena);
    return trial;
}

struct value trial_value(struct trial *trial, const struct metric *metric)
{
    return evaluator_metric(trial->evaluator, metric);
}

char *trial_counts(struct trial *trial, const struct metric *metric)
{
    struct text out = {0};
    for (size_t e = 0; e < trial->plan->event_count; e++)
        trial->tallies[e].is_used = false;
    evaluator_set_row(trial->evaluator, NULL);
    trial_value(trial, metric);
    for (size_t e = 0; e < trial->plan->event_count; e++) {
        const struct planned_event *event = &trial->plan->events[e];
        const struct tally *tally = &trial->tallies[e];
        if (tally->is_used && tally->passes > 0)
            text_addf(&out, "%s%s (%.*s) %.0f", out.length ? ", " : "", event->name,
                      (int)strcspn(event->respelled, " "), event->respelled,
                      tally->sum / tally->passes);
    }
    return text_take(&out);
}

void trial_destroy(struct trial *trial)
{
    evaluator_destroy(trial->evaluator);
    plan_destroy(trial->plan);
    free(trial->tallies);
    free(trial);
}
