#include "tools/query/interval_table.h"

#include "tools/query/counts.h"
#include "tools/query/interval_sums.h"
#include "tools/query/keys.h"
#include "tools/query/region_table.h"
#include "tools/query/untimed.h"

#include <math.h>
#include <stdlib.h>

/* The keys' names and the tallies' arrays are borrowed. */
struct intervals_table {
    struct interval_sums sums;
    struct regions keys;
    struct tally *tallies;
    struct key_place *places;
    size_t tally_count, place_count;
};

static void add_key(struct intervals_table *state, const struct summary *summary,
                    const struct tally *tally, struct key_place place)
{
    struct region key = summary->regions.items[place.region];
    key.parent = state->keys.count ? 0 : -1;
    *APPEND(state->keys.items, state->keys.count) = key;
    *APPEND(state->tallies, state->tally_count) = *tally;
    *APPEND(state->places, state->place_count) = place;
}

/* Gives the tally what it has in common with the region's whole. */
static void complete(struct tally *tally, const struct summary *summary, size_t region,
                     size_t ranks)
{
    const struct tally *whole = &summary->tallies[region];
    const bool has_all = (double)ranks >= whole->measures[MEASURE_RANKS];
    tally->measures[MEASURE_THREADS] = whole->measures[MEASURE_THREADS];
    tally->measures[MEASURE_RANKS] = whole->measures[MEASURE_RANKS];
    tally->measures[MEASURE_CALLS] = fmax(0, tally->measures[MEASURE_CALLS]);
    if (has_all)
        tally->measures[MEASURE_TIME] = fmax(0, tally->measures[MEASURE_TIME]);
    /* The query takes an open row for a partial one. */
    tally->marks.flags = (whole->marks.flags & ~(uint32_t)ROW_OPEN) | (has_all ? 0 : ROW_OPEN);
    for (size_t i = 0; i < tally->declared_count; i++)
        tally->declared[i].threads =
            tally_declared_is_whole(whole, i) && !isnan(tally->declared[i].number) ? UINT32_MAX : 0;
    const double error = time_error_share(summary, region) * tally->measures[MEASURE_TIME];
    if (error > 0)
        tally_declared_sum(tally, time_error_measure(summary, TIME_ERROR_OF_CALL))->number = error;
    for (size_t i = 0; region == 0 && i < summary->model_count; i++) {
        const size_t presence = summary->models[i].presence;
        tally_widen(tally, presence + 1);
        tally->sums[presence] = tally_sum(whole, presence);
    }
}

static void add_keys(struct intervals_table *state, const struct summary *summary)
{
    const struct interval_sums *sums = &state->sums;
    double launched = INFINITY, ended = 0;
    for (size_t i = 0; i < summary->member_count; i++) {
        launched = fmin(launched, summary->members[i].record.started);
        ended = fmax(ended, summary->members[i].record.updated);
    }
    add_key(state, summary, &summary->tallies[0],
            (struct key_place){0, NULL, 0, ended - launched, NULL});
    for (size_t i = 0; i < sums->count; i++) {
        const double start = sums->start + (double)i * sums->width;
        for (size_t region = 0; region < summary->regions.count; region++) {
            const struct region_intervals *intervals = &sums->regions[region];
            if (!intervals->tallies)
                continue;
            complete(&intervals->tallies[i], summary, region, intervals->ranks);
            add_key(state, summary, &intervals->tallies[i],
                    (struct key_place){region, NULL, fmax(0, start - launched),
                                       fmin(start + sums->width, ended) - launched, NULL});
        }
    }
}

static bool open_intervals(struct query_table *table, const struct query_request *request,
                           struct error *error)
{
    const struct summary *summary = results_summary(table->results);
    struct intervals_table *state = table->state = must_alloc(1, sizeof *state);
    interval_sums_collect(&state->sums, table->results, request->breakdown);
    if (!state->sums.count)
        return fail(error, "this run has no time axis: it was imported, or made by inst 1.0");
    add_keys(state, summary);
    table_of_regions.open(table, request, error);
    bool *regions_wanted = table->wanted;
    table->keys = &state->keys;
    table->job_sums = state->tallies;
    table->wanted = must_alloc(state->keys.count, sizeof *table->wanted);
    for (size_t key = 1; key < state->keys.count; key++)
        table->wanted[key] = regions_wanted[state->places[key].region];
    free(regions_wanted);
    return true;
}

static void close_intervals(struct query_table *table)
{
    struct intervals_table *state = table->state;
    interval_sums_clear(&state->sums, results_summary(table->results));
    free(state->keys.items);
    free(state->tallies);
    free(state->places);
    free(state);
}

static struct key_place place_of(const struct query_table *table, size_t key)
{
    return ((const struct intervals_table *)table->state)->places[key];
}

static struct value count_of(const struct query_table *table, const struct query_row *row,
                             size_t column)
{
    const char *doubt = ((const struct intervals_table *)table->state)->sums.doubts[column];
    const struct counted_row counted = {results_summary(table->results), row->sums, row->nodes};
    struct value value = count_value(&counted, column);
    if (doubt && row->key && value.quality != QUALITY_UNAVAILABLE) {
        value.quality = value.quality == QUALITY_EXACT ? QUALITY_ESTIMATED : value.quality;
        value_note(&value, NOTE_REMARK, doubt);
    }
    return value;
}

const struct table_type table_of_intervals = {
    .sums_size = sizeof(struct tally),
    .open = open_intervals,
    .close = close_intervals,
    .is_empty = tallied_is_empty,
    .has_model = tallied_has_model,
    .count = count_of,
    .measure = tallied_measure,
    .declared = tallied_declared,
    .marks = tallied_marks,
    .place = place_of,
};
