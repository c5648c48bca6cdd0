#include "tools/store/site_sums.h"

#include "format/calls.h"
#include "tools/store/wait_tables.h"
#include "tools/support/function_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct site_row row_for(const struct part *part, const struct part_table *table, size_t at)
{
    const uint32_t *keys = part_table_keys(table, at);
    const char *name = part_label(part, keys[0], DIMENSION_SITE, keys[CALLER_SITE]);
    return (struct site_row){.process = keys[0],
                             .thread = keys[CALLER_THREAD],
                             .region = keys[CALLER_REGION],
                             .call = part->regions.items[keys[CALLER_REGION]].name,
                             .name = name ? name : "other sites",
                             .time_error = NAN,
                             .bytes = NAN,
                             .wait = NAN,
                             .wait_error = NAN,
                             .caused_error = NAN,
                             .caused = NAN};
}

/* Few sites have a row there. */
static double time_error_at(const struct part *part, const uint32_t *keys)
{
    const struct part_table *table = part_known_table(part, &mpi_untimed);
    const size_t end = table ? part_table_first_row(table, keys[0] + 1) : 0;
    for (size_t row = table ? part_table_first_row(table, keys[0]) : 0; row < end; row++)
        if (memcmp(part_table_keys(table, row), keys, (CALLER_SITE + 1) * sizeof *keys) == 0)
            return part_table_values(table, row)[UNTIMED_ERROR];
    return NAN;
}

static struct site_row mpi_row(const struct part *part, const struct part_table *sites,
                               const struct part_table *waits, size_t at)
{
    struct site_row row = row_for(part, sites, at);
    const double *values = part_table_values(sites, at);
    row.calls = values[SITE_CALLS];
    row.time = values[SITE_TIME];
    row.time_error = time_error_at(part, part_table_keys(sites, at));
    row.bytes = values[SITE_MESSAGES] > 0 ? values[SITE_BYTES] : NAN;
    if (!waits)
        return row;
    values = part_table_values(waits, at);
    row.wait = values[WAIT_TIME];
    row.wait_error = values[WAIT_ERROR];
    row.caused = values[WAIT_CAUSED];
    row.caused_error = values[WAIT_CAUSED_ERROR];
    row.late_region = row.caused > 0 ? (size_t)values[WAIT_LATE_REGION] : 0;
    return row;
}

static struct site_row lock_row(const struct part *part, const struct part_table *locks, size_t at)
{
    struct site_row row = row_for(part, locks, at);
    const double *values = part_table_values(locks, at);
    row.call = values[LOCK_CONSTRUCT] == CONSTRUCT_CRITICAL  ? "omp critical"
               : values[LOCK_CONSTRUCT] == CONSTRUCT_ORDERED ? "omp ordered"
                                                             : "omp_set_lock";
    row.is_lock = true;
    row.calls = values[LOCK_CALLS];
    row.time = row.wait = values[LOCK_TIME];
    return row;
}

bool part_visit_sites(const struct part *part, const bool *included, site_visitor visit,
                      void *context)
{
    const struct part_table *sites = part_known_table(part, &mpi_sites),
                            *locks = part_known_table(part, &lock_sites),
                            *waits = part_needs_survey(part) ? part_known_table(part, &site_waits)
                                                             : NULL;
    const size_t mpi_count = sites ? sites->row_count : 0;
    for (size_t at = 0; at < mpi_count + (locks ? locks->row_count : 0); at++) {
        const struct site_row row = at < mpi_count ? mpi_row(part, sites, waits, at)
                                                   : lock_row(part, locks, at - mpi_count);
        if (included[row.process])
            visit(context, &row);
    }
    return sites || locks;
}

const char *site_source(const char *name)
{
    const char *mark = strchrnul(name, '@');
    return *mark ? mark + 1 : mark;
}

char *site_function(const char *name)
{
    return must_strndup(name, strcspn(name, "@"));
}

char *site_label(const char *call, const char *name)
{
    char *whole = site_function(name), *function = short_name(whole);
    const char *source = site_source(name);
    char *label = must_format("%s (%s%s%s)", call, function, *source ? ", " : "", source);
    free(function);
    free(whole);
    return label;
}

static size_t *place_of(struct site_sums *sums, const struct site_sum *sum)
{
    const uint64_t key[] = {sum->region, hash_bytes(HASH_START, sum->call, strlen(sum->call)),
                            hash_bytes(HASH_START, sum->name, strlen(sum->name))};
    return dict_place(&sums->index, key, sizeof key);
}

/* Returns the position of the sum, whose late rank is left as it is. */
static size_t add_totals(struct site_sums *sums, const struct site_sum *more)
{
    for (size_t i = sums->index.count ? sums->count : 0; i < sums->count; i++)
        *place_of(sums, &sums->items[i]) = i;
    size_t *place = place_of(sums, more);
    if (*place == NO_INDEX) {
        *place = sums->count;
        *APPEND(sums->items, sums->count) = (struct site_sum){.call = must_strdup(more->call),
                                                              .name = must_strdup(more->name),
                                                              .region = more->region,
                                                              .is_lock = more->is_lock,
                                                              .late_rank = -1};
    }
    struct site_sum *sum = &sums->items[*place];
    sum->calls += more->calls;
    sum->time += more->time;
    sum->wait += more->wait;
    sum->wait_error += more->wait_error;
    sum->caused += more->caused;
    return *place;
}

static void add_late_rank(struct site_sum *sum, int32_t rank, size_t region, double time)
{
    if (!(time > sum->late_time))
        return;
    sum->late_rank = rank;
    sum->late_region = (uint32_t)region;
    sum->late_time = time;
}

struct collector {
    struct site_sums *sums;
    const struct part *part;
    const size_t *regions;
    /* By sum. A line may be several sites of one process, where a loop is unrolled. */
    struct lateness {
        size_t process;
        double time;
    } * own;
    size_t own_count;
};

static void collect(void *context, const struct site_row *row)
{
    struct collector *collector = context;
    const double caused = isnan(row->caused) ? 0 : row->caused;
    const size_t at = add_totals(collector->sums,
                                 &(struct site_sum){(char *)row->call, (char *)row->name,
                                                    (uint32_t)collector->regions[row->region],
                                                    row->is_lock, row->calls, row->time, row->wait,
                                                    row->wait_error, caused, -1, 0, 0});
    while (collector->own_count <= at)
        APPEND(collector->own, collector->own_count);
    struct lateness *own = &collector->own[at];
    *own = (struct lateness){row->process, (own->process == row->process ? own->time : 0) + caused};
    add_late_rank(&collector->sums->items[at], collector->part->processes[row->process].record.rank,
                  collector->regions[row->late_region], own->time);
}

void site_sums_add_part(struct site_sums *sums, const struct part *part, const bool *included,
                        const size_t *regions)
{
    struct collector collector = {.sums = sums, .part = part, .regions = regions};
    part_visit_sites(part, included, collect, &collector);
    free(collector.own);
}

void site_sums_add_one(struct site_sums *into, const struct site_sum *more)
{
    const size_t at = add_totals(into, more);
    struct site_sum *sum = &into->items[at];
    add_late_rank(sum, more->late_rank,
                  more->late_time < sum->late_time ? sum->late_region : more->late_region,
                  more->late_time + (more->late_rank == sum->late_rank ? sum->late_time : 0));
}

void site_sums_add(struct site_sums *into, const struct site_sums *from, const size_t *regions)
{
    for (size_t i = 0; i < from->count; i++) {
        struct site_sum more = from->items[i];
        more.region = (uint32_t)regions[more.region];
        more.late_region = (uint32_t)regions[more.late_region];
        site_sums_add_one(into, &more);
    }
}

void site_sums_add_root(struct site_sums *sums)
{
    dict_clear(&sums->index);
    for (size_t i = 0; i < sums->count; i++) {
        sums->items[i].region++;
        sums->items[i].late_region++;
    }
}

void site_sums_clear(struct site_sums *sums)
{
    for (size_t i = 0; i < sums->count; i++) {
        free(sums->items[i].call);
        free(sums->items[i].name);
    }
    free(sums->items);
    dict_clear(&sums->index);
    *sums = (struct site_sums){0};
}
