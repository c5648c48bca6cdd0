#include "tools/store/tally.h"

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
}

void tally_clear(struct tally *tally)
{
    free(tally->sums);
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

void tally_add(struct tally *into, const struct tally *from, const size_t *columns)
{
    add_marks(into, from);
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
        const size_t column = columns ? columns[i] : i;
        tally_widen(into, column + 1);
        struct count_sum *sum = &into->sums[column];
        sum->count += from->sums[i].count;
        sum->variance += from->sums[i].variance;
        sum->weight += from->sums[i].weight;
        sum->covered += from->sums[i].covered;
        sum->samples += from->sums[i].samples;
    }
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
