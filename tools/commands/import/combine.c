#include "tools/commands/import/combine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Repeats that differ by more than this are not the same thing, or not to be trusted. */
#define MOST_DIFFERENCE 0.1

struct combiner {
    struct listing *listing;
    struct error *error;
    bool has_noted_difference;
};

static int by_cell(const struct count *a, const struct count *b)
{
    return a->rank != b->rank       ? ORDER_BY(a->rank, b->rank)
           : a->thread != b->thread ? ORDER_BY(a->thread, b->thread)
           : a->region != b->region ? ORDER_BY(a->region, b->region)
                                    : ORDER_BY(a->event, b->event);
}

/* A series is all the parts of one whole count: under one name, by intervals or in their summary.
 */
static int by_series(const struct count *a, const struct count *b)
{
    const struct entry *first = a->entry, *second = b->entry;
    const bool has_intervals = first->interval > 0, other_has = second->interval > 0;
    return by_cell(a, b)                ? by_cell(a, b)
           : has_intervals != other_has ? ORDER_BY(has_intervals, other_has)
                                        : strcmp(first->printed, second->printed);
}

static int by_part(const struct count *a, const struct count *b)
{
    const struct entry *first = a->entry, *second = b->entry;
    return by_series(a, b)                        ? by_series(a, b)
           : first->interval != second->interval  ? ORDER_BY(first->interval, second->interval)
           : strcmp(first->cpu, second->cpu) != 0 ? strcmp(first->cpu, second->cpu)
                                                  : strcmp(first->device, second->device);
}

static int by_line(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    return by_part(a, b) ? by_part(a, b) : ORDER_BY(a->entry->line, b->entry->line);
}

static bool refuse(struct combiner *combiner, const struct count *a, const struct count *b,
                   const char *cure)
{
    const struct entry *earlier = a->entry->line < b->entry->line ? a->entry : b->entry,
                       *later = earlier == a->entry ? b->entry : a->entry;
    return fail(combiner->error, "%zu: %s already has a count on line %zu; %s", later->line,
                later->event, earlier->line, cure);
}

static bool check_origin(struct combiner *combiner, const struct count *a, const struct count *b)
{
    if (!a->entry->run || !b->entry->run)
        return refuse(combiner, a, b, "keep one, or tell them apart by region, rank or thread");
    if (a->entry->run != b->entry->run)
        return refuse(combiner, a, b, "give each run a file of its own, or use perf stat -r");
    return strcmp(a->entry->cgroup, b->entry->cgroup) == 0 ||
           refuse(combiner, a, b, "cgroups may hold each other, so keep the lines of one");
}

static bool keep_better(struct combiner *combiner, struct count *kept, const struct count *repeat)
{
    if (!check_origin(combiner, kept, repeat))
        return false;
    const bool is_summary = kept->entry->interval == 0 && repeat->entry->interval > 0;
    const bool differs =
        fabs(kept->value - repeat->value) > MOST_DIFFERENCE * fmax(kept->value, repeat->value);
    if (differs && !is_summary && kept->coverage == 1 && repeat->coverage == 1)
        return refuse(
            combiner, kept, repeat,
            "both are exact, yet they differ, so they are of two runs or two events; keep one");
    if (differs && !combiner->has_noted_difference) {
        listing_note(combiner->listing,
                     "lines %zu and %zu give counts of %.100s that differ by over a tenth, so "
                     "estimates from this run are rough",
                     kept->entry->line, repeat->entry->line, kept->entry->event);
        combiner->has_noted_difference = true;
    }
    const bool is_better = repeat->coverage != kept->coverage
                               ? repeat->coverage > kept->coverage
                               : repeat->entry->line < kept->entry->line;
    if (isnan(kept->value) || (!isnan(repeat->value) && !is_summary && is_better))
        *kept = *repeat;
    return true;
}

/* A part that did not run is missing with full coverage, and adds nothing. One that ran and never
 * got a counter leaves a hole in the sum. */
static bool add_parts(struct combiner *combiner, const struct count *parts, size_t count,
                      struct count *sum)
{
    struct count total = parts[0];
    size_t counted = 0, holes = 0;
    total.value = 0;
    total.coverage = 1;
    for (size_t i = 0; i < count; i++) {
        if (i && !check_origin(combiner, &parts[0], &parts[i]))
            return false;
        if (isnan(parts[i].value)) {
            holes += parts[i].coverage < 1;
            continue;
        }
        counted++;
        total.value += parts[i].value;
        total.coverage = fmin(total.coverage, parts[i].coverage);
    }
    if (!counted) {
        total.value = NAN;
    } else if (holes) {
        total.coverage *= (double)counted / (double)(counted + holes);
        listing_note(combiner->listing, "some intervals or CPUs never got a counter for an event, "
                                        "whose sum is then too low; count fewer events at once");
    }
    *sum = total;
    return true;
}

static bool keep_best_of_each(struct combiner *combiner, struct count *counts, size_t *count,
                              int (*order)(const struct count *, const struct count *))
{
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (!kept || order(&counts[kept - 1], &counts[i]) != 0)
            counts[kept++] = counts[i];
        else if (!keep_better(combiner, &counts[kept - 1], &counts[i]))
            return false;
    }
    *count = kept;
    return true;
}

static bool add_each_series(struct combiner *combiner, struct count *counts, size_t *count)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < *count; first = end) {
        while (end < *count && by_series(&counts[first], &counts[end]) == 0)
            end++;
        if (!add_parts(combiner, counts + first, end - first, &counts[kept++]))
            return false;
    }
    *count = kept;
    return true;
}

bool counts_combine(struct count *counts, size_t *count, struct listing *listing,
                    struct error *error)
{
    struct combiner combiner = {.listing = listing, .error = error};
    qsort(counts, *count, sizeof *counts, by_line);
    return keep_best_of_each(&combiner, counts, count, by_part) &&
           add_each_series(&combiner, counts, count) &&
           keep_best_of_each(&combiner, counts, count, by_cell);
}
