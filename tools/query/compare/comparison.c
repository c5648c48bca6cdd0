#include "tools/query/compare/comparison.h"

#include "tools/query/compare/match.h"
#include "tools/query/compare/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 5 };

const struct reading no_reading = {.number = NAN, .quality = QUALITY_UNAVAILABLE};

const struct pop_factor pop_factors[POP_FACTORS] = {{"Parallel Efficiency", 0},
                                                    {"Load Balance", 1},
                                                    {"Communication Efficiency", 1},
                                                    {"MPI Parallel Efficiency", 0},
                                                    {"MPI Load Balance", 1},
                                                    {"MPI Communication Efficiency", 1},
                                                    {"OpenMP Parallel Efficiency", 0},
                                                    {"OpenMP Load Balance", 1},
                                                    {"OpenMP Communication Efficiency", 1}};

struct comparison *comparison_create(const struct comparison_request *request)
{
    struct comparison *comparison = must_alloc(1, sizeof *comparison);
    comparison->request = *request;
    return comparison;
}

void comparison_destroy(struct comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->run_count; i++) {
        struct compared_run *run = &comparison->runs[i];
        for (size_t k = 0; k < comparison->request.limit_count; k++) {
            free(run->limited[k].name);
            free(run->limited[k].unit);
            free(run->limited[k].absence);
        }
        free(run->name);
        free(run->program);
        free(run->launch);
        free(run->limited);
        free(run->regions);
        free(run->readings);
    }
    for (size_t i = 0; i < comparison->tree.count; i++)
        free(comparison->regions[i].label);
    regions_clear(&comparison->tree);
    strings_clear(&comparison->notes);
    free(comparison->regions);
    free(comparison->runs);
    free(comparison);
}

static size_t width_of(const struct comparison *comparison)
{
    return KEPT_LIMITED + comparison->request.limit_count;
}

static struct reading reading_of(struct value value)
{
    return value.quality == QUALITY_UNAVAILABLE
               ? no_reading
               : (struct reading){value.number, (float)margin_of(&value), (uint8_t)value.quality,
                                  value.note_kind >= NOTE_DOUBT};
}

static struct reading read_measure(struct query *query, size_t key, enum measure measure)
{
    const struct quantity quantity = quantity_of_measure(measure);
    return reading_of(query_value(query, &query_rows(query)[key], &quantity));
}

static void replace_text(char **text, const char *by)
{
    free(*text);
    *text = must_strdup(by);
}

/* Regions take the newest run's names, since its lines are those of today's source. */
static void match_into_tree(struct comparison *comparison, struct compared_run *run,
                            const struct query *query)
{
    const struct regions *keys = query_keys(query);
    struct regions *tree = &comparison->tree;
    size_t *partners[2] = {NULL, NULL};
    if (tree->count)
        match_regions((const struct regions *[]){tree, keys}, partners);
    run->regions = must_alloc(keys->count, sizeof *run->regions);
    run->key_count = keys->count;
    for (size_t key = 0; key < keys->count; key++) {
        const struct region *own = &keys->items[key];
        size_t region = partners[NEW] ? partners[NEW][key] : NO_INDEX;
        if (region == NO_INDEX) {
            size_t count = region = tree->count;
            APPEND(comparison->regions, count)->named_at = NAN;
            *APPEND(tree->items, tree->count) = (struct region){
                .parent = key ? (int32_t)run->regions[own->parent] : -1, .kind = own->kind};
        }
        struct compared_region *compared = &comparison->regions[region];
        if (!(run->started < compared->named_at)) {
            replace_text(&tree->items[region].name, own->name);
            replace_text(&tree->items[region].source, own->source);
            replace_text(&compared->label, query_label(query, key));
            compared->named_at = run->started;
        }
        compared->is_wanted |= query_wants(query, key);
        run->regions[key] = region;
    }
    free(partners[OLD]);
    free(partners[NEW]);
}

static bool find_limited(const struct query *query, const char *name, struct quantity *quantity,
                         struct error *error)
{
    const struct quantity *listed = query_find_quantity(query, name);
    const struct metric *metric = metric_find(query_definitions(query), name, error);
    if (listed || metric)
        *quantity = listed ? *listed : quantity_of_metric(metric);
    return listed || metric ||
           quantity_of_any_measure(results_summary(query_results(query)), name, quantity);
}

static void keep_limited(const struct comparison *comparison, struct compared_run *run,
                         struct query *query, size_t limit)
{
    struct limited *limited = &run->limited[limit];
    struct quantity quantity;
    struct error error;
    if (!find_limited(query, comparison->request.limits[limit].name, &quantity, &error)) {
        limited->absence = must_strdup(error.text);
        return;
    }
    *limited = (struct limited){must_strdup(quantity.name), must_strdup(quantity.unit), NULL};
    const struct quantity active = quantity_of_measure(MEASURE_ACTIVE_TIME);
    for (size_t key = 0; key < run->key_count; key++) {
        const bool is_net = quantity_is(&quantity, MEASURE_TIME) &&
                            !region_sets_up_mpi(&query_keys(query)->items[key]);
        const struct value value =
            query_value(query, &query_rows(query)[key], is_net ? &active : &quantity);
        run->readings[run->regions[key] * width_of(comparison) + KEPT_LIMITED + limit] =
            reading_of(value);
        if (value.quality == QUALITY_UNAVAILABLE && value.note && !limited->absence &&
            query_wants(query, key))
            limited->absence = must_strdup(value.note);
    }
}

/* The longest thread's shows work that one rank does alone, and the ranks' mean includes waiting
 * in OpenMP. Of an MPI call, the longest would be all of the wait for such a rank. */
static struct reading read_own_time(struct query *query, size_t key)
{
    struct reading own = read_measure(query, key, MEASURE_SELF_TIME);
    const double mean = query_measure(query, &query_rows(query)[key], MEASURE_OWN_TIME) /
                        query_measure(query, query_rows(query), MEASURE_RANKS);
    if (mean > own.number || (query_keys(query)->items[key].kind == KIND_MPI && !isnan(mean)))
        own.number = mean;
    return own;
}

static void keep_readings(const struct comparison *comparison, struct compared_run *run,
                          struct query *query)
{
    const size_t width = width_of(comparison);
    run->region_count = comparison->tree.count;
    run->readings = must_realloc(NULL, run->region_count * width, sizeof *run->readings);
    for (size_t i = 0; i < run->region_count * width; i++)
        run->readings[i] = no_reading;
    for (size_t key = 0; key < run->key_count; key++) {
        struct reading *readings = &run->readings[run->regions[key] * width];
        readings[KEPT_TIME] = read_measure(query, key, MEASURE_TIME);
        readings[KEPT_ACTIVE_TIME] = read_measure(query, key, MEASURE_ACTIVE_TIME);
        readings[KEPT_OWN_TIME] = read_own_time(query, key);
    }
    run->limited = must_alloc(comparison->request.limit_count, sizeof *run->limited);
    for (size_t limit = 0; limit < comparison->request.limit_count; limit++)
        keep_limited(comparison, run, query, limit);
    run->work = read_measure(query, 0, MEASURE_WORK_TIME);
    for (size_t i = 0; i < POP_FACTORS; i++) {
        struct error ignored;
        const struct metric *metric =
            metric_find(query_definitions(query), pop_factors[i].name, &ignored);
        run->factors[i] =
            metric ? reading_of(query_metric(query, query_rows(query), metric)) : no_reading;
    }
}

/* The size that the job was given, whatever is missing of it. Teams say it where there are any:
 * whether a library's helper thread counts as working may differ from run to run. */
static void find_size(struct compared_run *run, const struct results *results)
{
    const struct summary *summary = results_summary(results);
    const double members = (double)summary->member_count;
    double threads = 0;
    for (size_t i = 0; i < summary->member_count; i++)
        threads += fmax(1, summary->members[i].record.threads);
    if (threads == members)
        threads = fmax(threads, results_total(results, MEASURE_THREADS));
    run->ranks = (size_t)fmax(members, summary->expected_ranks);
    run->threads = (size_t)rint(threads * (double)run->ranks / members);
}

void comparison_add(struct comparison *comparison, struct query *query, const char *input)
{
    const struct results *results = query_results(query);
    char *const *facts = results_summary(results)->facts;
    const double started = results_launch(results)->started;
    const size_t added = comparison->run_count;
    struct compared_run *run = APPEND(comparison->runs, comparison->run_count);
    *run =
        (struct compared_run){.name = must_strdup(facts[FACT_LABEL][0] ? facts[FACT_LABEL] : input),
                              .program = must_strdup(facts[FACT_PROGRAM]),
                              .launch = must_strdup(facts[FACT_LAUNCH]),
                              .added = added,
                              .started = started > 0 ? started : NAN,
                              .is_imported = strcmp(facts[FACT_ORIGIN], "imported") == 0,
                              .is_partial = results_are_partial(results),
                              .is_crowded = results_total(results, MEASURE_THREADS_PER_CPU) > 1};
    find_size(run, results);
    match_into_tree(comparison, run, query);
    keep_readings(comparison, run, query);
}

bool runs_have_one_size(const struct compared_run *run, const struct compared_run *other)
{
    return run->ranks == other->ranks && run->threads == other->threads;
}

static int by_age(const struct comparison *comparison, const struct compared_run *a,
                  const struct compared_run *b)
{
    return comparison->is_dated && a->started != b->started ? ORDER_BY(a->started, b->started)
                                                            : ORDER_BY(a->added, b->added);
}

static int by_size_and_age(const void *left, const void *right, void *comparison)
{
    const struct compared_run *a = left, *b = right;
    return a->threads != b->threads ? ORDER_BY(a->threads, b->threads)
           : a->ranks != b->ranks   ? ORDER_BY(a->ranks, b->ranks)
                                    : by_age(comparison, a, b);
}

/* As a folder and its merged file are. */
static bool are_one_launch(const struct compared_run *run, const struct compared_run *other)
{
    const double time = run->readings[KEPT_TIME].number;
    return strcmp(run->launch, other->launch) == 0 && run->started == other->started &&
           time == other->readings[KEPT_TIME].number;
}

/* Copies of one launch and nothing else are left to be compared with each other. */
static void mark_repeats(struct comparison *comparison)
{
    struct compared_run *runs = comparison->runs;
    bool has_others = false;
    for (size_t i = 1; i < comparison->run_count; i++)
        has_others |= !are_one_launch(&runs[i - 1], &runs[i]);
    for (size_t i = 1; has_others && i < comparison->run_count; i++)
        runs[i - 1].is_repeat = are_one_launch(&runs[i - 1], &runs[i]);
}

/* Takes the names over, and adds nothing if there are none. */
static void add_note(struct comparison *comparison, const char *lead, struct strings *names,
                     const char *rest)
{
    struct text note = {0};
    for (size_t i = 0; i < names->count && i < MOST_NAMED; i++)
        text_addf(&note, "%s%s", i ? ", " : lead, names->items[i]);
    if (names->count > MOST_NAMED)
        text_addf(&note, " and %zu more", names->count - MOST_NAMED);
    text_addf(&note, ". %s", rest);
    if (names->count)
        strings_add(&comparison->notes, note.data);
    free(note.data);
    strings_clear(names);
}

static void note_programs(struct comparison *comparison)
{
    struct strings programs = {0};
    size_t shared = 0;
    for (size_t i = 0; i < comparison->run_count; i++)
        if (i == 0 || !runs_have_one_program(comparison->runs, &comparison->runs[i]))
            strings_add_once(&programs, comparison->runs[i].program);
    if (programs.count == 1) {
        strings_clear(&programs);
        return;
    }
    replace_text(&comparison->regions[0].label, "the program");
    size_t *holders = must_alloc(comparison->tree.count, sizeof *holders);
    for (size_t i = 0; i < comparison->run_count; i++)
        for (size_t key = 1; key < comparison->runs[i].key_count; key++)
            shared += ++holders[comparison->runs[i].regions[key]] == comparison->run_count;
    char *rest = must_format("They are compared only where their regions match, and not as a "
                             "whole. Regions that match in all runs: %zu of %zu.",
                             shared, comparison->tree.count - 1);
    add_note(comparison, "The runs are of different programs: ", &programs, rest);
    free(rest);
    free(holders);
}

static void note_runs(struct comparison *comparison)
{
    struct strings undated = {0}, imported = {0}, partial = {0}, repeated = {0}, crowded = {0};
    for (size_t i = 0; i < comparison->run_count; i++) {
        const struct compared_run *run = &comparison->runs[i];
        if (isnan(run->started))
            strings_add(&undated, run->name);
        if (run->is_imported)
            strings_add(&imported, run->name);
        if (run->is_partial)
            strings_add(&partial, run->name);
        if (run->is_repeat)
            strings_add(&repeated, run->name);
        if (run->is_crowded && comparison->is_scaling)
            strings_add(&crowded, run->name);
    }
    add_note(comparison, "No date: ", &undated, "The order given stands in for the runs' dates.");
    add_note(comparison, "Imported: ", &imported, "The date is that of the import.");
    add_note(comparison, "Partial: ", &partial,
             "A run that was cut short or lacks files is shown, but no conclusion rests on it.");
    add_note(comparison, "More threads than CPUs: ", &crowded,
             "Such a run cannot show how the program scales.");
    add_note(comparison, "Given twice: ", &repeated,
             "The next run is the same launch, which counts once.");
}

void comparison_finish(struct comparison *comparison)
{
    struct compared_run *runs = comparison->runs;
    comparison->is_dated = true;
    for (size_t i = 0; i < comparison->run_count; i++) {
        comparison->is_dated &= !isnan(runs[i].started);
        comparison->is_scaling |= !runs_have_one_size(&runs[i], runs);
    }
    qsort_r(runs, comparison->run_count, sizeof *runs, by_size_and_age, comparison);
    for (size_t i = 1; i < comparison->run_count; i++)
        if (by_age(comparison, &runs[i], &runs[comparison->last]) > 0)
            comparison->last = i;
    mark_repeats(comparison);
    note_programs(comparison);
    note_runs(comparison);
    if (comparison->request.is_weak && !comparison->is_scaling)
        strings_add(&comparison->notes, "All runs have the same ranks and threads, so there is no "
                                        "weak scaling to show.");
}

struct reading comparison_reading(const struct comparison *comparison, size_t run, size_t region,
                                  size_t column)
{
    const struct compared_run *compared = &comparison->runs[run];
    return region < compared->region_count
               ? compared->readings[region * width_of(comparison) + column]
               : no_reading;
}

bool runs_have_one_program(const struct compared_run *run, const struct compared_run *other)
{
    return strcmp(run->program, other->program) == 0 || (run->is_imported && other->is_imported);
}

char *comparison_describe_region(const struct comparison *comparison, size_t region)
{
    const char *label = comparison->regions[region].label;
    const int32_t parent = comparison->tree.items[region].parent;
    for (size_t i = 0; parent > 0 && i < comparison->tree.count; i++)
        if (i != region && strcmp(comparison->regions[i].label, label) == 0)
            return must_format("%s in %s", label, comparison->regions[parent].label);
    return must_strdup(label);
}

struct reading reading_ratio(struct reading above, struct reading below, double factor)
{
    const double ratio = factor * above.number / below.number;
    return isfinite(ratio)
               ? (struct reading){ratio, 0,
                                  above.quality > below.quality ? above.quality : below.quality,
                                  above.is_doubtful || below.is_doubtful}
               : no_reading;
}
