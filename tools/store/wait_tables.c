#include "tools/store/wait_tables.h"

#include "format/calls.h"
#include "tools/store/wait_estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lateness below this, plus half of the call's transfer, is jitter and not uneven work. */
#define JITTER 10e-6

#define SECONDS(column, ...)                                                                       \
    {                                                                                              \
        .name = (column), .unit = "s", __VA_ARGS__                                                 \
    }
#define FROM_DURATIONS "from the durations of the calls, on all ranks"

DEFINE_TABLE(site_waits, BY(THREAD) | BY(REGION) | BY(SITE), SECONDS("time"), SECONDS("error"),
             SECONDS("caused"), SECONDS("caused_error"), {.name = "late_region", .unit = ""});
DEFINE_TABLE(mpi_waits, BY(THREAD) | BY(REGION),
             SECONDS("mpi_wait_time", .inclusive = true, .listed = true, .doubt = FROM_DURATIONS,
                     .absence = "it needs MPI calls that communicate, in an MPI that inst knows"),
             SECONDS("mpi_wait_time_error", .inclusive = true));
DEFINE_TABLE(mpi_causes, BY(REGION),
             SECONDS("caused_wait_time", .inclusive = true, .listed = true,
                     .doubt = "in collective calls, from a sample of them",
                     .absence = "no collective call could be traced to lateness here"),
             SECONDS("caused_wait_time_error", .inclusive = true));
DEFINE_TABLE(mpi_imbalance, BY(REGION),
             SECONDS("uneven_wait_time", .inclusive = true, .doubt = FROM_DURATIONS));
DEFINE_TABLE(mpi_traffic, 0, {.name = "sent_bytes", .unit = "bytes"},
             {.name = "sent_bytes_within_node", .unit = "bytes"});

enum { SITES, WAITS, CAUSES, IMBALANCE, TRAFFIC, DERIVED_COUNT };
static const struct table *const derived[] = {&site_waits, &mpi_waits, &mpi_causes, &mpi_imbalance,
                                              &mpi_traffic};

/* By region: what the process's lateness there made others wait. */
struct blame {
    double time, variance, skew;
    double uneven; /* the part that uneven work explains; in exchanges, the process's own waiting */
    double of_caller;
};

struct deriver {
    const struct part *part;
    const struct survey *survey;
    const struct part_table *sites, *episodes, *matches, *peers;
    struct part_table *tables;
    uint32_t *hashes;

    uint32_t process;
    const struct rank_record *record;
    struct blame *blames;
    size_t kept, matched; /* collective calls */
    bool has_episodes;
};

bool part_needs_survey(const struct part *part)
{
    return part_known_table(part, &mpi_sites) && part_known_table(part, &mpi_episodes) &&
           part_known_table(part, &mpi_matches) && part_known_table(part, &mpi_peers);
}

static uint32_t region_with_hash(const struct deriver *deriver, uint32_t hash)
{
    for (uint32_t region = 1; hash && region < deriver->part->regions.count; region++)
        if (deriver->hashes[region] == hash)
            return region;
    return 0;
}

/* Horvitz-Thompson: the total is the sum of x / p, and its variance that of (1 - p) (x / p)^2. */
static void add_blame(const struct deriver *deriver, const struct matched_call *call,
                      struct blame *total, double *waits)
{
    const uint32_t region = region_with_hash(deriver, call->late_region);
    const double time = call->caused / call->chance, variance = (1 - call->chance) * time * time,
                 skew = fmin(time, SKEW * (call->members - 1) * call->shortest / call->chance);
    struct blame *blame = &deriver->blames[region];
    *total = (struct blame){.time = total->time + time,
                            .variance = total->variance + variance,
                            .skew = total->skew + skew};
    blame->time += time;
    blame->variance += variance;
    blame->skew += skew;
    blame->of_caller += time;
    if (deriver->part->regions.items[region].kind != KIND_MPI &&
        call->lateness > JITTER + call->shortest / 2)
        blame->uneven += time;
    if (blame->of_caller > deriver->blames[(size_t)waits[WAIT_LATE_REGION]].of_caller)
        waits[WAIT_LATE_REGION] = region;
}

static double error_of(const struct blame *blame)
{
    return hypot(sqrt(blame->variance), blame->skew);
}

/* Returns the sample of the caller's meetings, and fills in what its lateness caused. */
static struct match_sample read_matches(struct deriver *deriver, const uint32_t *caller,
                                        double *waits)
{
    struct match_sample sample = {0};
    struct blame total = {0};
    const struct row_range rows = part_table_rows(deriver->matches, caller, CALLER_DETAIL);
    for (size_t row = rows.first; row < rows.end; row++) {
        const double duration = part_table_values(deriver->matches, row)[MATCH_TIME];
        struct matched_call call;
        deriver->kept++;
        if (!survey_find_call(deriver->survey,
                              part_table_keys(deriver->matches, row)[CALLER_DETAIL], &call))
            continue;
        deriver->matched++;
        if (call.is_meeting)
            match_sample_add(&sample, duration, fmax(0, duration - call.shortest), call.chance);
        if (call.late_rank == deriver->record->rank)
            add_blame(deriver, &call, &total, waits);
    }
    for (size_t i = 0; total.time > 0 && i < deriver->part->regions.count; i++)
        deriver->blames[i].of_caller = 0;
    waits[WAIT_CAUSED] = rows.end > rows.first ? total.time : NAN;
    waits[WAIT_CAUSED_ERROR] = error_of(&total);
    return sample;
}

/* Who waits in an exchange has done less than its partner since the last one. */
static struct wait_estimate read_episodes(const struct deriver *deriver, const uint32_t *caller)
{
    struct wait_estimate total = {0};
    const int32_t parent = deriver->part->regions.items[caller[CALLER_REGION]].parent;
    const struct row_range rows = part_table_rows(deriver->episodes, caller, CALLER_DETAIL);
    for (size_t row = rows.first; row < rows.end; row++) {
        const double *values = part_table_values(deriver->episodes, row);
        const double best = survey_best_time(deriver->survey, values[EPISODE_QUICK_BYTES] /
                                                                  values[EPISODE_QUICK_MESSAGES]);
        const struct wait_estimate wait =
            wait_of_episodes(values, best, survey_spans_nodes(deriver->survey));
        total = (struct wait_estimate){total.time + wait.time, total.error + wait.error};
        if (parent >= 0 && wait.time > 0)
            deriver->blames[parent].uneven += fmax(0, wait.time - 2 * wait.error) *
                                              values[EPISODE_TWO_WAY_TIME] /
                                              values[EPISODE_OWN_TIME];
    }
    return total;
}

/* A program may poll to pass the time, or only to keep messages moving. */
static void estimate_caller(struct deriver *deriver, size_t row, double *waits)
{
    const uint32_t *caller = part_table_keys(deriver->sites, row);
    const double *site = part_table_values(deriver->sites, row),
                 polling = site[SITE_FRUITLESS_TIME];
    const struct match_sample sample = read_matches(deriver, caller, waits);
    const struct wait_estimate wait = sample.count
                                          ? wait_of_matches(&sample, site[SITE_TIME] - polling)
                                          : read_episodes(deriver, caller);
    if (deriver->record->size == 1)
        return;
    waits[WAIT_TIME] = deriver->has_episodes ? fmin(wait.time + polling, site[SITE_TIME]) : NAN;
    waits[WAIT_ERROR] = hypot(wait.error, polling / 2);
}

static void derive_waits(struct deriver *deriver, bool is_included)
{
    const struct row_range rows = part_table_rows(deriver->sites, &deriver->process, 1);
    for (size_t row = rows.first; row < rows.end; row++) {
        const uint32_t *caller = part_table_keys(deriver->sites, row);
        double waits[WAIT_COLUMNS] = {0};
        const bool counts =
            is_included &&
            region_communicates(&deriver->part->regions.items[caller[CALLER_REGION]]);
        if (counts) {
            estimate_caller(deriver, row, waits);
            part_table_add_row(&deriver->tables[WAITS], caller, waits);
        }
        part_table_add_row(&deriver->tables[SITES], caller, counts ? waits : NULL);
    }
}

static void derive_causes(const struct deriver *deriver)
{
    for (uint32_t region = 0; region < deriver->part->regions.count; region++) {
        const struct blame *blame = &deriver->blames[region];
        const uint32_t keys[] = {deriver->process, region};
        if (blame->time > 0 || (region == 0 && deriver->has_episodes))
            part_table_add_row(&deriver->tables[CAUSES], keys,
                               deriver->kept && !deriver->matched
                                   ? NULL
                                   : (double[]){blame->time, error_of(blame)});
        if (blame->uneven > 0)
            part_table_add_row(&deriver->tables[IMBALANCE], keys, &blame->uneven);
    }
}

static void derive_traffic(const struct deriver *deriver)
{
    double bytes[2] = {0};
    const struct row_range rows = part_table_rows(deriver->peers, &deriver->process, 1);
    for (size_t row = rows.first; row < rows.end; row++) {
        const double *values = part_table_values(deriver->peers, row),
                     moved = values[PEER_BYTES] + values[PEER_FETCHED_BYTES];
        bytes[0] += moved;
        if (survey_share_node(deriver->survey, deriver->record->rank,
                              (int32_t)part_table_keys(deriver->peers, row)[1]))
            bytes[1] += moved;
    }
    part_table_add_row(&deriver->tables[TRAFFIC], &deriver->process, bytes);
}

struct part *part_with_waits(const struct part *part, const bool *included,
                             const struct survey *survey)
{
    struct part *more = must_alloc(1, sizeof *more);
    *more = *part;
    more->table_count += DERIVED_COUNT;
    more->tables = must_alloc(more->table_count, sizeof *more->tables);
    memcpy(more->tables + DERIVED_COUNT, part->tables, part->table_count * sizeof *part->tables);
    for (size_t i = 0; i < DERIVED_COUNT; i++)
        part_table_declare(&more->tables[i], derived[i]);
    struct deriver deriver = {.part = part,
                              .survey = survey,
                              .sites = part_known_table(part, &mpi_sites),
                              .episodes = part_known_table(part, &mpi_episodes),
                              .matches = part_known_table(part, &mpi_matches),
                              .peers = part_known_table(part, &mpi_peers),
                              .tables = more->tables,
                              .hashes = region_hashes(&part->regions),
                              .blames = must_alloc(part->regions.count, sizeof *deriver.blames)};
    for (; deriver.process < part->process_count; deriver.process++) {
        const struct row_range episodes = part_table_rows(deriver.episodes, &deriver.process, 1);
        deriver.record = &part->processes[deriver.process].record;
        deriver.has_episodes = episodes.end > episodes.first;
        deriver.kept = deriver.matched = 0;
        memset(deriver.blames, 0, part->regions.count * sizeof *deriver.blames);
        derive_waits(&deriver, included[deriver.process]);
        derive_causes(&deriver);
        derive_traffic(&deriver);
    }
    part_table_sort(&more->tables[WAITS]);
    free(deriver.hashes);
    free(deriver.blames);
    return more;
}

void part_with_waits_destroy(struct part *part)
{
    if (!part)
        return;
    for (size_t i = 0; i < DERIVED_COUNT; i++)
        part_table_clear(&part->tables[i]);
    free(part->tables);
    free(part);
}
