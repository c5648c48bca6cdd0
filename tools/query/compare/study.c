#include "tools/query/compare/study.h"

#include "tools/query/compare/statistics.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>

enum { RUNS_FOR_A_STEP = 3, RUNS_FOR_A_SMALL_STEP = 8 };

char *describe_run_size(const struct compared_run *run)
{
    const bool is_even = run->threads % run->ranks == 0;
    const size_t threads = is_even ? run->threads / run->ranks : run->threads;
    return must_format("%zu rank%s %s %zu thread%s", run->ranks, run->ranks == 1 ? "" : "s",
                       is_even ? "x" : "with", threads, threads == 1 ? "" : "s");
}

static void conclude(struct study *study, char *sentence)
{
    strings_add(&study->conclusions, sentence);
    free(sentence);
}

static void count_the_rest(struct study *study, size_t all, const char *what)
{
    if (all > MOST_CONCLUSIONS)
        conclude(study,
                 must_format("%s: %zu. The JSON lists them all.", what, all - MOST_CONCLUSIONS));
}

static char *describe_stall(const struct study *study, const struct stall *stall)
{
    const struct comparison *comparison = study->comparison;
    char *region = comparison_describe_region(comparison, stall->region),
         *size = describe_run_size(&comparison->runs[stall->run]);
    bool has_children = false;
    for (size_t i = stall->region + 1; i < comparison->tree.count; i++)
        has_children |= comparison->tree.items[i].parent == (int32_t)stall->region;
    struct text text = {0};
    text_addf(&text, "%s%s stops scaling%s at %s: it takes %s", region,
              has_children ? ", outside the regions in it," : "",
              stall == study->scaling->stalls ? " first," : "", size,
              figure_of(stall->time, "s").text);
    if (stall->ideal > 0)
        text_addf(&text, " where %s would be ideal (%s efficient).",
                  figure_of(stall->ideal, "s").text,
                  figure_of(stall->ideal / stall->time, "fraction").text);
    else
        text_add(&text, ", and none in the base run.");
    free(region);
    free(size);
    return text_take(&text);
}

static bool has_speed_up(const struct scaling *scaling)
{
    const struct comparison *comparison = scaling->comparison;
    for (size_t size = 0; size < scaling->size_count; size++)
        for (size_t i = 0; scaling->sizes[size] != scaling->base && i < comparison->tree.count; i++)
            if (comparison->regions[i].is_wanted &&
                !region_sets_up_mpi(&comparison->tree.items[i]) &&
                scaling_speed_up(scaling, scaling->sizes[size], i, KEPT_TIME).quality <
                    QUALITY_PARTIAL)
                return true;
    return false;
}

static void conclude_scaling(struct study *study)
{
    const struct comparison *comparison = study->comparison;
    const struct scaling *scaling = study->scaling;
    const struct compared_run *base = &comparison->runs[scaling->base];
    const bool is_weak = comparison->request.is_weak;
    char *size = describe_run_size(base);
    study->title = must_format("%s scaling of %s: %zu runs", is_weak ? "Weak" : "Strong",
                               base->program, comparison->run_count);
    study->method = must_format(
        "Runs are ordered by size, and taken to solve %s. The base is %s, with %s.%s",
        is_weak ? "a problem that grows with the threads" : "the same problem", base->name, size,
        scaling->size_count < comparison->run_count
            ? " Of several runs with one size, the median stands for all."
            : "");
    free(size);
    for (size_t i = 0; i < scaling->stall_count && i < MOST_CONCLUSIONS; i++)
        conclude(study, describe_stall(study, &scaling->stalls[i]));
    count_the_rest(study, scaling->stall_count, "Other regions that stop scaling");
    if (!scaling->stall_count)
        strings_add(
            &study->conclusions,
            has_speed_up(scaling)
                ? "No region stops scaling."
                : "Nothing can be said of scaling: no region has a whole time at two sizes.");
}

static char *describe_step(const struct comparison *comparison, const struct step *step)
{
    char *region = comparison_describe_region(comparison, step->region);
    struct text text = {0};
    text_addf(&text, "%s %s at run %zu, %s: ", region,
              isnan(step->before)          ? "is new"
              : isnan(step->after)         ? "is gone"
              : step->after > step->before ? "became slower"
                                           : "became faster",
              step->run + 1, comparison->runs[step->run].name);
    if (isnan(step->before) || isnan(step->after))
        text_addf(&text, "it %s %s.", isnan(step->before) ? "takes" : "took",
                  figure_of(fmax(step->before, step->after), "s").text);
    else
        text_addf(&text, "from %s to %s (%+.1f%%).", figure_of(step->before, "s").text,
                  figure_of(step->after, "s").text, 100 * growth_of(step->before, step->after));
    free(region);
    return text_take(&text);
}

static void conclude_history(struct study *study)
{
    const struct comparison *comparison = study->comparison;
    const struct history *history = study->history;
    char *size = describe_run_size(comparison->runs);
    study->title =
        must_format("History of %s: %zu runs with %s", comparison->runs[history->reference].program,
                    comparison->run_count, size);
    study->method = must_format("Runs are %s. Times leave MPI's start-up and end out.",
                                comparison->is_dated ? "ordered by date" : "in the order given");
    free(size);
    size_t own_steps = 0;
    for (size_t i = 0; i < history->step_count; i++)
        if (!history->steps[i].is_inherited && own_steps++ < MOST_CONCLUSIONS)
            conclude(study, describe_step(comparison, &history->steps[i]));
    count_the_rest(study, own_steps, "Smaller changes");
    bool has_trend = false;
    for (size_t region = 0; region < comparison->tree.count; region++)
        has_trend |= history->trends[region].before > 0;
    if (!study->conclusions.count)
        strings_add(
            &study->conclusions,
            !has_trend ? "Nothing can be said of time: no region has a whole time in two runs."
            : history->counted < RUNS_FOR_A_STEP ? "Two runs cannot tell a change from noise."
            : history->counted < RUNS_FOR_A_SMALL_STEP
                ? "No change stands out from the noise, though so few runs show only a large one."
                : "No region changed by more than its noise from run to run.");
}

struct study *study_create(const struct comparison *comparison, struct error *error)
{
    struct study *study = must_alloc(1, sizeof *study);
    study->comparison = comparison;
    if (!gate_judge(&study->gate, comparison, error)) {
        study_destroy(study);
        return NULL;
    }
    if (comparison->is_scaling) {
        study->scaling = scaling_create(comparison);
        conclude_scaling(study);
    } else {
        study->history = history_create(comparison);
        conclude_history(study);
    }
    return study;
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    scaling_destroy(study->scaling);
    history_destroy(study->history);
    gate_clear(&study->gate);
    strings_clear(&study->conclusions);
    free(study->title);
    free(study->method);
    free(study);
}
