#include "tools/store/tally.h"

#include "tools/store/part_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void tally_widen(struct tally *tally, size_t width)
{
    if (width <= tally->width)
        return;
    tally->sums = must_realloc(tally->sums, width, sizeof *tally->sums);
    memset(tally->sums + tally->width, 0, (width - tally->width) * sizeof *tally->sums);
    tally->width = width;
}

void tally_reset(struct tally *tally, size_t width)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        tally->measures[i] = NAN;
    tally->marks = (struct marks){.slowest_rank = -1, .busiest_rank = -1};
    if (tally->width)
        memset(tally->sums, 0, tally->width * sizeof *tally->sums);
    tally_widen(tally, width);
    for (size_t i = 0; i < tally->declared_count; i++)
        tally->declared[i] = (struct declared_sum){.number = NAN};
}

void tally_clear(struct tally *tally)
{
    free(tally->sums);
    free(tally->declared);
    *tally = (struct tally){0};
}

bool tally_is_empty(const struct tally *tally)
{
    return isnan(tally->measures[MEASURE_THREADS]);
}

static void add_marks(struct tally *into, const struct tally *from)
{
    struct marks *marks = &into->marks;
    const struct marks *more = &from->marks;
    marks->flags |= more->flags;
    if (marks->slowest_rank < 0 || from->measures[MEASURE_TIME] > into->measures[MEASURE_TIME])
        marks->slowest_rank = more->slowest_rank;
    if (marks->busiest_rank < 0 ||
        from->measures[MEASURE_MAX_OUTSIDE_MPI_TIME] > into->measures[MEASURE_MAX_OUTSIDE_MPI_TIME])
        marks->busiest_rank = more->busiest_rank;
    if (!marks->open_threads) {
        marks->open_rank = more->open_rank;
        marks->open_thread = more->open_thread;
    }
    marks->open_threads += more->open_threads;
}

struct declared_sum *tally_declared_sum(struct tally *tally, size_t measure)
{
    while (tally->declared_count <= measure)
        APPEND(tally->declared, tally->declared_count)->number = NAN;
    return &tally->declared[measure];
}

void declared_sum_add(struct declared_sum *into, const struct declared_sum *from,
                      enum combination method)
{
    into->threads += from->threads;
    into->has_gap |= from->has_gap;
    if (isnan(from->number))
        return;
    const double before = into->number;
    into->number = isnan(before) ? from->number : combine(method, before, from->number);
    if (into->number != before)
        into->rank = from->rank;
}

enum combination combination_of_copies(enum combination method)
{
    return method == COMBINE_MIN ? COMBINE_MIN : COMBINE_MAX;
}

double tally_declared(const struct tally *tally, size_t measure)
{
    return measure < tally->declared_count ? tally->declared[measure].number : NAN;
}

bool tally_declared_is_whole(const struct tally *tally, size_t measure)
{
    if (measure >= tally->declared_count)
        return false;
    const struct declared_sum *sum = &tally->declared[measure];
    return sum->is_of_one_node ||
           (!sum->has_gap && sum->threads >= tally->measures[MEASURE_THREADS]);
}

static void add_declared(struct tally *into, const struct tally *from, const size_t *positions)
{
    for (size_t i = 0; i < from->declared_count; i++) {
        const struct declared_sum *more = &from->declared[i];
        const size_t measure = positions ? positions[i] : i;
        if (measure == NO_INDEX || (isnan(more->number) && !more->threads && !more->has_gap))
            continue;
        struct declared_sum *sum = tally_declared_sum(into, measure);
        sum->method = more->method;
        sum->is_of_one_node = more->is_of_one_node;
        declared_sum_add(sum, more, more->method);
    }
}

void tally_add(struct tally *into, const struct tally *from, const struct tally_map *map)
{
    add_marks(into, from);
    add_declared(into, from, map ? map->declared : NULL);
    for (size_t i = 0; i < MEASURE_COUNT; i++) {
        const double more = from->measures[i];
        double *sum = &into->measures[i];
        if (isnan(more))
            continue;
        if (measures[i].combination == COMBINE_SUM && !isnan(*sum))
            *sum += more;
        else if (isnan(*sum) ||
                 (measures[i].combination == COMBINE_MAX ? more > *sum : more < *sum))
            *sum = more;
    }
    for (size_t i = 0; i < from->width; i++) {
        const size_t column = map ? map->columns[i] : i;
        tally_widen(into, column + 1);
        struct count_sum *sum = &into->sums[column];
        sum->count += from->sums[i].count;
        sum->variance += from->sums[i].variance;
        sum->weight += from->sums[i].weight;
        sum->covered += from->sums[i].covered;
        sum->samples += from->sums[i].samples;
    }
}

void tally_add_to_root(struct tally *root, const struct tally *program, const struct tally_map *map)
{
    static const enum measure own[] = {MEASURE_SELF_TIME, MEASURE_SELF_THREAD_TIME,
                                       MEASURE_SERIAL_TIME, MEASURE_OWN_TIME,
                                       MEASURE_OWN_WAIT_TIME};
    tally_add(root, program, map);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        root->measures[own[i]] = 0;
    root->marks.open_threads = 0;
}

struct count_sum tally_sum(const struct tally *tally, size_t column)
{
    return column < tally->width ? tally->sums[column] : (struct count_sum){0};
}

struct tally *tallies_create(size_t count, size_t width)
{
    struct tally *tallies = must_alloc(count, sizeof *tallies);
    for (size_t i = 0; i < count; i++)
        tally_reset(&tallies[i], width);
    return tallies;
}

void tallies_destroy(struct tally *tallies, size_t count)
{
    for (size_t i = 0; tallies && i < count; i++)
        tally_clear(&tallies[i]);
    free(tallies);
}
