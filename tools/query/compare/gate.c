#include "tools/query/compare/gate.h"

#include "tools/query/compare/statistics.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ENOUGH_RUNS = 5 };

/* One limit on one region. */
struct trial {
    const struct comparison *comparison;
    const struct limited *known;
    size_t limit, region;
    struct reading last;
    /* The earlier runs that count. */
    double *values, *margins;
    size_t *runs, count;
    bool has_estimates;
};

static struct reading reading_in(const struct trial *trial, size_t run)
{
    return comparison_reading(trial->comparison, run, trial->region, KEPT_LIMITED + trial->limit);
}

static void gather_earlier(struct trial *trial)
{
    const struct comparison *comparison = trial->comparison;
    const struct compared_run *last = &comparison->runs[comparison->last];
    trial->last = reading_in(trial, comparison->last);
    trial->has_estimates = trial->last.quality == QUALITY_ESTIMATED;
    trial->count = 0;
    for (size_t i = 0; i < comparison->last; i++) {
        const struct compared_run *run = &comparison->runs[i];
        const struct reading reading = reading_in(trial, i);
        if (reading.quality >= QUALITY_PARTIAL || run->is_repeat ||
            !runs_have_one_size(run, last) || !(trial->region || runs_have_one_program(run, last)))
            continue;
        trial->has_estimates |= reading.quality == QUALITY_ESTIMATED;
        trial->values[trial->count] = reading.number;
        trial->margins[trial->count] = reading.margin;
        trial->runs[trial->count++] = i;
    }
}

/* NULL if the last run can be judged. */
static const char *obstacle_to(const struct trial *trial)
{
    const struct compared_run *last = &trial->comparison->runs[trial->comparison->last];
    const char *absence = last->limited[trial->limit].absence;
    if (trial->last.quality == QUALITY_UNAVAILABLE)
        return absence ? absence : "it has no value there";
    if (trial->last.quality == QUALITY_PARTIAL)
        return "its value there is partial";
    return trial->count ? NULL
           : trial->region
               ? "no earlier run with its ranks and threads has a whole value"
               : "no earlier run of that program with its ranks and threads has a whole value";
}

static void describe_baseline(const struct trial *trial, const struct verdict *verdict,
                              const struct prediction *expected, struct text *text)
{
    const struct comparison *comparison = trial->comparison;
    const char *unit = trial->known->unit;
    const double growth = growth_of(verdict->mean, verdict->value);
    text_addf(text, ", %s%s ", isfinite(growth) ? figure_of(fabs(growth), "fraction").text : "",
              !isfinite(growth) ? "against"
              : growth < 0      ? " below"
                                : " above");
    if (verdict->earlier == 1)
        text_addf(text, "the one earlier run (%s)", figure_of(verdict->mean, unit).text);
    else
        text_addf(text, "the mean of %zu earlier runs (%s, standard deviation %s)",
                  verdict->earlier, figure_of(verdict->mean, unit).text,
                  figure_of(expected->deviation, unit).text);
    text_addf(text, ". The limit of %g%%%s allows up to %s.",
              comparison->request.limits[trial->limit].percent,
              verdict->earlier > 1 ? " with their spread" : "",
              figure_of(verdict->ceiling, unit).text);
    if (expected->first)
        text_addf(text, " Runs before %s were at another level, and are left out.",
                  comparison->runs[trial->runs[expected->first]].name);
    if (trial->count + 1 < comparison->run_count)
        text_addf(text,
                  " Left out as partial, repeated, without the value, or of another size or "
                  "program: %zu of the runs.",
                  comparison->run_count - 1 - trial->count);
}

static void describe_caveats(const struct trial *trial, const struct verdict *verdict,
                             struct text *text)
{
    const size_t earlier = verdict->earlier;
    if (verdict->outcome == OUTCOME_PASSED &&
        100 * growth_of(verdict->mean, verdict->value) >
            trial->comparison->request.limits[trial->limit].percent)
        text_add(text, " The growth is over the limit, but cannot be told from noise.");
    if (strcmp(trial->known->name, measures[MEASURE_TIME].name) == 0 &&
        !region_sets_up_mpi(&trial->comparison->tree.items[trial->region]))
        text_add(text, " MPI's start-up and end are left out.");
    if (trial->has_estimates)
        text_add(text, " The values are estimates, and their errors are allowed for.");
    if (trial->last.is_doubtful)
        text_add(text, " The value is doubtful; inst report says why.");
    if (earlier == 1)
        text_add(text, " One earlier run shows no spread, so noise may pass for a regression.");
    else if (earlier < ENOUGH_RUNS)
        text_addf(text, " So few earlier runs tell the spread only roughly; give %d or more.",
                  ENOUGH_RUNS);
}

static struct verdict judge(struct trial *trial)
{
    const struct comparison *comparison = trial->comparison;
    const char *run = comparison->runs[comparison->last].name;
    struct verdict verdict = {
        OUTCOME_UNCHECKED, trial->limit, trial->region, NAN, NAN, NAN, 0, NULL};
    struct text text = {0};
    char *region = comparison_describe_region(comparison, trial->region);
    gather_earlier(trial);
    if (obstacle_to(trial)) {
        text_addf(&text, "cannot check %s of %s in the last run, %s: %s", trial->known->name,
                  region, run, obstacle_to(trial));
    } else {
        const struct prediction expected = predict_next(
            trial->values, trial->count, comparison->request.limits[trial->limit].percent / 100);
        verdict.earlier = trial->count - expected.first;
        verdict.value = trial->last.number;
        verdict.mean = expected.mean;
        const double margin_of_mean = mean_of(trial->margins + expected.first, verdict.earlier) /
                                      sqrt((double)verdict.earlier);
        verdict.ceiling =
            fmax(expected.ceiling, expected.mean + hypot(trial->last.margin, margin_of_mean));
        verdict.outcome = verdict.value > verdict.ceiling ? OUTCOME_REGRESSED : OUTCOME_PASSED;
        text_addf(&text, "%s: %s of %s is %s in the last run, %s",
                  verdict.outcome == OUTCOME_PASSED ? "Passed" : "Regression", trial->known->name,
                  region, figure_of(verdict.value, trial->known->unit).text, run);
        describe_baseline(trial, &verdict, &expected, &text);
        describe_caveats(trial, &verdict, &text);
    }
    free(region);
    verdict.text = text_take(&text);
    return verdict;
}

static void add_verdict(struct gate *gate, struct verdict verdict)
{
    *APPEND(gate->verdicts, gate->count) = verdict;
    gate->outcome = verdict.outcome > gate->outcome ? verdict.outcome : gate->outcome;
}

/* As with two runs, a region that is new fails nothing so long as another can be checked. */
static void judge_regions(struct gate *gate, struct trial *trial)
{
    const struct comparison *comparison = trial->comparison;
    const struct compared_run *last = &comparison->runs[comparison->last];
    const size_t before = gate->count;
    size_t fresh = NO_INDEX;
    for (size_t key = 0; key < last->key_count; key++) {
        const size_t region = trial->region = last->regions[key];
        if (!comparison->regions[region].is_wanted ||
            (region && comparison->regions[comparison->tree.items[region].parent].is_wanted))
            continue;
        gather_earlier(trial);
        if (trial->count)
            add_verdict(gate, judge(trial));
        else
            fresh = region;
    }
    if (gate->count > before)
        return;
    trial->region = fresh;
    add_verdict(gate,
                fresh != NO_INDEX
                    ? judge(trial)
                    : (struct verdict){OUTCOME_UNCHECKED, trial->limit, 0, NAN, NAN, NAN, 0,
                                       must_format("cannot check %s: the last run, %s, has none of "
                                                   "the chosen regions",
                                                   trial->known->name, last->name)});
}

bool gate_judge(struct gate *gate, const struct comparison *comparison, struct error *error)
{
    const size_t runs = comparison->run_count;
    struct trial trial = {.comparison = comparison,
                          .values = must_alloc(runs, sizeof(double)),
                          .margins = must_alloc(runs, sizeof(double)),
                          .runs = must_alloc(runs, sizeof(size_t))};
    bool ok = true;
    *gate = (struct gate){0};
    for (; ok && trial.limit < comparison->request.limit_count; trial.limit++) {
        trial.known = &comparison->runs[comparison->last].limited[trial.limit];
        for (size_t run = 0; run < runs && !trial.known->name; run++)
            trial.known = &comparison->runs[run].limited[trial.limit];
        if (trial.known->name)
            judge_regions(gate, &trial);
        else
            ok = fail(error, "%s", trial.known->absence);
    }
    free(trial.values);
    free(trial.margins);
    free(trial.runs);
    return ok;
}

void gate_clear(struct gate *gate)
{
    for (size_t i = 0; i < gate->count; i++)
        free(gate->verdicts[i].text);
    free(gate->verdicts);
    *gate = (struct gate){0};
}
