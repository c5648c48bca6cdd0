/* inst diff */
#include "tools/commands/querying.h"
#include "tools/query/compare/match.h"
#include "tools/query/compare/statistics.h"
#include "tools/query/remarks.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_CHANGE 0.02 /* of a value */
#define LEAST_SHARE 0.005 /* of the run, for a change in time */
enum { DEFAULT_ROWS = 15 };

struct side {
    struct inputs *inputs;
    struct results *results;
    struct query *query;
    size_t *partner; /* by region; NO_INDEX without one */
};

struct change {
    size_t region; /* of the new run */
    const struct quantity *quantity;
    struct value values[2];
    double weight;
};

struct comparison {
    struct side sides[2];
    const struct options *options;
    struct page page;
    size_t top;
};

static double time_of(const struct comparison *comparison, size_t side, size_t region)
{
    const struct query *query = comparison->sides[side].query;
    return query_measure(query, &query_rows(query)[region], MEASURE_TIME);
}

/* The old run is asked for the new run's quantity, whatever it was run with. */
static struct change compare(const struct comparison *comparison, const struct quantity *quantity,
                             size_t region)
{
    struct query *old = comparison->sides[OLD].query, *new = comparison->sides[NEW].query;
    struct error ignored;
    struct quantity theirs = *quantity;
    const struct quantity *event =
        quantity->event ? query_find_quantity(old, quantity->name) : NULL;
    theirs.metric = quantity->metric
                        ? metric_find(query_definitions(old), quantity->metric->naming.id, &ignored)
                        : NULL;
    theirs.event = event ? event->event : NULL;
    const struct query_row *partner = &query_rows(old)[comparison->sides[NEW].partner[region]];
    const bool is_there = quantity_is_measure(quantity) || theirs.metric || theirs.event;
    return (struct change){region,
                           quantity,
                           {is_there
                                ? query_value(old, partner, &theirs)
                                : value_unavailable(NOTE_CAUSE, "the old run does not have it"),
                            query_value(new, &query_rows(new)[region], quantity)},
                           0};
}

static bool is_real(const struct change *change)
{
    return fabs(change->values[NEW].number - change->values[OLD].number) >
           hypot(margin_of(&change->values[OLD]), margin_of(&change->values[NEW]));
}

static double growth(const struct change *change)
{
    return growth_of(change->values[OLD].number, change->values[NEW].number);
}

static int by_weight(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return a->weight != b->weight   ? ORDER_BY(b->weight, a->weight)
           : a->region != b->region ? ORDER_BY(a->region, b->region)
                                    : ORDER_BY(a->quantity, b->quantity);
}

static void print_region(const struct comparison *comparison, size_t side, size_t region,
                         size_t width)
{
    char *label = key_label(comparison->sides[side].query, region);
    print_fitted(&comparison->page, label, width);
    free(label);
}

static void print_change(const struct comparison *comparison, const struct change *change,
                         double rank_ratio)
{
    const bool is_time = quantity_is(change->quantity, MEASURE_TIME);
    const double grown = growth(change),
                 speedup = change->values[OLD].number / change->values[NEW].number;
    print_region(comparison, NEW, change->region,
                 comparison->page.width - (is_time && rank_ratio == 1 ? 30 : 51));
    if (!is_time) {
        putchar(' ');
        print_fitted(&comparison->page, change->quantity->name, 20);
    }
    printf(" %9s %9s", figure_of(change->values[OLD].number, change->quantity->unit).text,
           figure_of(change->values[NEW].number, change->quantity->unit).text);
    if (fabs(grown) < 100)
        printf(" %+8.1f%%", 100 * grown);
    else
        printf(" %9s", isinf(grown) ? "from 0" : "> 100x");
    if (is_time && rank_ratio != 1)
        printf(" %8sx %10s", figure_of(speedup, "").text,
               figure_of(speedup / rank_ratio, "relative").text);
    putchar('\n');
}

static size_t collect_changes(const struct comparison *comparison, bool of_time, double rank_ratio,
                              struct change **changes)
{
    const struct side *new = &comparison->sides[NEW];
    const struct quantities *quantities = query_quantities(new->query);
    const double run = fmax(time_of(comparison, OLD, 0), time_of(comparison, NEW, 0));
    size_t count = 0;
    for (size_t region = 0; region < query_keys(new->query)->count; region++) {
        if (new->partner[region] == NO_INDEX || !query_wants(new->query, region))
            continue;
        const double share =
            fmax(time_of(comparison, OLD, new->partner[region]), time_of(comparison, NEW, region)) /
            run;
        for (const struct quantity *quantity = quantities->items;
             quantity < quantities->items + quantities->count; quantity++) {
            if (of_time ? !quantity_is(quantity, MEASURE_TIME) : !quantity->was_requested)
                continue;
            struct change change = compare(comparison, quantity, region);
            const double difference = fabs(change.values[NEW].number - change.values[OLD].number);
            change.weight = of_time ? (rank_ratio == 1 ? difference / run : share)
                                    : fmin(1, fabs(growth(&change))) * (isnan(share) ? 1 : share);
            const bool is_visible = of_time || !unit_is_share(quantity->unit) || difference >= 0.01;
            const bool is_notable = fabs(growth(&change)) >= LEAST_CHANGE && is_real(&change) &&
                                    is_visible &&
                                    change.weight >= (of_time ? LEAST_SHARE : LEAST_SHARE / 10);
            if (is_notable || (of_time && rank_ratio != 1 && change.weight >= LEAST_SHARE))
                *APPEND(*changes, count) = change;
        }
    }
    if (count)
        qsort(*changes, count, sizeof **changes, by_weight);
    return count;
}

static void print_changes(const struct comparison *comparison, bool of_time)
{
    const double rank_ratio =
        (double)results_summary(comparison->sides[NEW].results)->member_count /
        (double)results_summary(comparison->sides[OLD].results)->member_count;
    struct change *changes = NULL;
    const size_t count = collect_changes(comparison, of_time, rank_ratio, &changes);
    const bool scales = of_time && rank_ratio != 1;
    print_heading(&comparison->page, count     ? of_time ? "Time" : "Metrics and events"
                                     : of_time ? "No change in time"
                                               : "No change in metrics beyond their error");
    if (count)
        printf("%-*s%s %9s %9s %9s%s\n",
               (int)comparison->page.width - (of_time && !scales ? 30 : 51), "region",
               of_time ? "" : " name                ", "old", "new", "change",
               scales ? "  speed-up efficiency" : "");
    for (size_t i = 0; i < count && i < comparison->top; i++)
        print_change(comparison, &changes[i], rank_ratio);
    if (count > comparison->top)
        printf("and %zu more; see --top\n", count - comparison->top);
    free(changes);
}

static void print_unmatched(const struct comparison *comparison, size_t which)
{
    const struct side *side = &comparison->sides[which];
    const struct quantity time = quantity_of_measure(MEASURE_TIME);
    size_t *regions = must_alloc(query_keys(side->query)->count, sizeof *regions), count = 0;
    for (size_t region = 1; region < query_keys(side->query)->count; region++)
        if (side->partner[region] == NO_INDEX && query_wants(side->query, region))
            regions[count++] = region;
    query_sort(side->query, query_rows(side->query), &time, regions, count);
    if (count)
        print_heading(&comparison->page, which == NEW ? "New regions" : "Vanished regions");
    for (size_t i = 0; i < count && i < comparison->top; i++) {
        print_region(comparison, which, regions[i], comparison->page.width - 30);
        printf(" %9s\n", figure_of(time_of(comparison, which, regions[i]), "s").text);
    }
    if (count > comparison->top)
        printf("and %zu more; see --top\n", count - comparison->top);
    free(regions);
}

static enum status check_limit(const struct comparison *comparison, const struct quantity *quantity,
                               double percent)
{
    const struct side *new = &comparison->sides[NEW];
    const struct regions *regions = query_keys(new->query);
    enum status status = STATUS_DONE;
    size_t checked = 0;
    for (size_t region = 0; region < regions->count; region++) {
        const bool is_outermost =
            query_wants(new->query, region) &&
            (region == 0 || !query_wants(new->query, (size_t)regions->items[region].parent));
        if (!is_outermost || new->partner[region] == NO_INDEX)
            continue;
        const struct change change = compare(comparison, quantity, region);
        checked++;
        for (size_t side = OLD; side <= NEW; side++)
            if (change.values[side].quality >= QUALITY_PARTIAL)
                return complain(STATUS_FAILED, "cannot check %s: %s", quantity->name,
                                change.values[side].quality == QUALITY_PARTIAL
                                    ? "one of the runs is partial"
                                    : change.values[side].note);
        if (100 * growth(&change) <= percent || !is_real(&change))
            continue;
        putchar('\n');
        print_wrapped(&comparison->page, 0, 2,
                      "Regression: %s of %s grew by %.1f%%, above the limit of %g%%",
                      quantity->name, regions->items[region].name, 100 * growth(&change), percent);
        status = STATUS_REGRESSION;
    }
    return checked ? status
                   : complain(STATUS_FAILED, "cannot check %s: no region of both runs matches '%s'",
                              quantity->name, comparison->options->region);
}

static enum status check_limits(const struct comparison *comparison)
{
    const struct query *query = comparison->sides[NEW].query;
    enum status status = STATUS_DONE;
    for (size_t i = 0; i < comparison->options->limits.count &&
                       (status == STATUS_DONE || status == STATUS_REGRESSION);
         i++) {
        struct error error;
        double percent;
        char *name = limit_parse(comparison->options->limits.items[i], &percent, &error);
        if (!name)
            return complain(STATUS_USAGE, "%s", error.text);
        const struct quantity *known = query_find_quantity(query, name);
        const struct metric *metric =
            known ? NULL : metric_find(query_definitions(query), name, &error);
        const struct quantity unlisted = metric ? quantity_of_metric(metric) : (struct quantity){0};
        const enum status one = known || metric
                                    ? check_limit(comparison, known ? known : &unlisted, percent)
                                    : complain(STATUS_USAGE, "%s", error.text);
        status = one == STATUS_DONE ? status : one;
        free(name);
    }
    return status;
}

static enum status open_side(struct side *side, const struct options *options, size_t which)
{
    struct error error;
    const struct query_request request = request_from_options(options);
    side->inputs = inputs_open(&(struct strings){options->operands.items + which, 1}, NULL, &error);
    const size_t launch = side->inputs ? pick_launch(side->inputs, options, &error) : NO_INDEX;
    side->results = launch != NO_INDEX ? results_open(side->inputs, launch, &error) : NULL;
    side->query = side->results ? query_open(side->results, &request, &error) : NULL;
    return side->query ? STATUS_DONE
                       : complain(side->results ? STATUS_USAGE : STATUS_FAILED, "%s", error.text);
}

enum status diff_command(const struct options *options)
{
    struct comparison comparison = {.options = options,
                                    .page = page_for(stdout),
                                    .top = options->top ? options->top : DEFAULT_ROWS};
    enum status status = open_side(&comparison.sides[OLD], options, OLD);
    if (comparison.sides[OLD].query)
        status = open_side(&comparison.sides[NEW], options, NEW);
    const bool are_open = comparison.sides[OLD].query && comparison.sides[NEW].query;
    for (size_t side = OLD; are_open && side <= NEW; side++) {
        const struct results *results = comparison.sides[side].results;
        char *size = describe_size(results);
        print_wrapped(&comparison.page, 0, 5, "%s: %s, %s, %s%s", side == OLD ? "Old" : "New",
                      results_summary(results)->facts[FACT_PROGRAM], size,
                      figure_of(time_of(&comparison, side, 0), "s").text,
                      results_are_partial(results) ? " (partial)" : "");
        free(size);
    }
    if (are_open) {
        size_t *partners[2];
        match_regions((const struct regions *[]){query_keys(comparison.sides[OLD].query),
                                                 query_keys(comparison.sides[NEW].query)},
                      partners);
        comparison.sides[OLD].partner = partners[OLD];
        comparison.sides[NEW].partner = partners[NEW];
        print_changes(&comparison, true);
        print_changes(&comparison, false);
        print_unmatched(&comparison, NEW);
        print_unmatched(&comparison, OLD);
        status = check_limits(&comparison);
    }
    for (struct side *side = comparison.sides; side < comparison.sides + 2; side++) {
        for (size_t i = 0; side->query && i < side->inputs->problems.count; i++)
            complain(STATUS_DONE, "%s", side->inputs->problems.items[i]);
        query_close(side->query);
        results_close(side->results);
        inputs_close(side->inputs);
        free(side->partner);
    }
    return status;
}
