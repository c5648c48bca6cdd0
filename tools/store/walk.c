#include "tools/store/walk.h"

#include "tools/store/net_times.h"
#include "tools/store/own_time.h"
#include "tools/store/rank_trends.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So that a thread which only waited still weighs something. */
#define LEAST_WEIGHT 1e-9
/* Events are counted in user mode, but its share of a brief thread's time is only roughly known. */
#define LEAST_USER_SHARE 0.1

/* What a thread's children add up to, for the region being finished. */
struct below {
    double time, waited, mpi, setup;
};

struct region_info {
    bool is_setup, communicates;
    bool is_serial; /* neither an MPI call nor within a parallel region */
    struct below below;
};

struct walker {
    const struct part *part;
    struct region_info *regions;
    size_t *columns, presence, width;
    size_t *positions;   /* of the regions in the summary */
    size_t *row_tallies; /* as in `struct tally_targets` */
    struct measure_source *sources;
    size_t source_count, process;
    struct rank_causes causes; /* without a rank */
};

/* From the kernel's accounts of the thread; NaN if the part does not say. */
static double account_of(const struct walker *walker, uint32_t thread, const char *name)
{
    const struct part_table *table = part_find_table(walker->part, "threads");
    const size_t column =
        table && table->dimensions == BY(THREAD) ? part_table_column(table, name) : NO_INDEX;
    const size_t row =
        column == NO_INDEX
            ? NO_INDEX
            : part_table_find_row(table, (uint32_t[]){(uint32_t)walker->process, thread});
    return row == NO_INDEX ? NAN : part_table_values(table, row)[column];
}

/* A thread that sleeps must not be taken to be like the working ones where it lacks a count. */
static double user_time(const struct walker *walker, uint32_t thread)
{
    const double cpu = account_of(walker, thread, "cpu_time");
    return fmax(cpu - account_of(walker, thread, "system_time"), LEAST_USER_SHARE * cpu);
}

static void fill_counts(const struct walker *walker, size_t row, struct tally *tally)
{
    const struct part *part = walker->part;
    double working = part->rows[row].time - part->rows[row].wait_time;
    if (part->rows[row].region == 0 && !isnan(working))
        working = fmin(working, user_time(walker, part->rows[row].thread));
    const double weight = isnan(working) ? 1 : fmax(working, LEAST_WEIGHT);
    tally->sums[walker->presence].weight = weight;
    for (size_t e = 0, at = row * part->event_count; e < part->event_count; e++, at++) {
        if (isnan(part->counts[at]))
            continue;
        const double own = part->events[e].scope == SCOPE_NODE ? 1 : weight,
                     error = part->errors[at];
        tally->sums[walker->columns[e]] =
            (struct count_sum){part->counts[at], error * error, own, own * part->coverage[at], 0};
    }
}

static double at_least_zero(double value)
{
    return value < 0 ? 0 : value;
}

/* A thread's rows are taken last to first, so children come before their parents. */
static void fill_thread(const struct walker *walker, size_t index, struct tally *tally)
{
    const struct row *row = &walker->part->rows[index];
    const struct region *region = &walker->part->regions.items[row->region];
    struct region_info *info = &walker->regions[row->region];
    struct below own = info->below;
    info->below = (struct below){0};
    if (info->is_setup || info->communicates)
        *(info->is_setup ? &own.setup : &own.mpi) = row->time;
    if (region->parent >= 0) {
        struct below *above = &walker->regions[region->parent].below;
        *above = (struct below){above->time + row->time, above->waited + row->wait_time,
                                above->mpi + own.mpi, above->setup + own.setup};
    }
    tally_reset(tally, walker->width);
    double *measured = tally->measures;
    measured[MEASURE_CALLS] = isnan(row->time) && !row->calls ? NAN : (double)row->calls;
    measured[MEASURE_TIME] = measured[MEASURE_THREAD_TIME] = row->time;
    measured[MEASURE_SELF_TIME] = measured[MEASURE_SELF_THREAD_TIME] =
        at_least_zero(row->time - own.time - (row->wait_time - own.waited));
    measured[MEASURE_OWN_TIME] = at_least_zero(row->time - own.time);
    measured[MEASURE_OWN_WAIT_TIME] = at_least_zero(row->wait_time - own.waited);
    measured[MEASURE_WAIT_TIME] = row->wait_time;
    measured[MEASURE_MPI_TIME] = isnan(row->time) ? NAN : own.mpi;
    measured[MEASURE_OVERHEAD_TIME] = row->overhead_time;
    measured[MEASURE_ACTIVE_TIME] = at_least_zero(row->time - own.setup);
    measured[MEASURE_WORK_TIME] = measured[MEASURE_MAX_WORK_TIME] =
        at_least_zero(row->time - own.setup - own.mpi - row->wait_time);
    measured[MEASURE_SERIAL_TIME] =
        info->is_serial && row->thread == 0 ? measured[MEASURE_SELF_TIME] : 0;
    measured[MEASURE_THREADS] = 1;
    const bool is_innermost = row->flags & ROW_INNERMOST;
    tally->marks =
        (struct marks){row->flags, row->rank, row->rank, is_innermost, row->rank, row->thread};
    fill_counts(walker, index, tally);
}

/* `lead` is the region's first thread: the one that a rank's time outside MPI is taken from. */
static void finish_rank(struct tally *tally, const struct tally *lead)
{
    double *measured = tally->measures;
    measured[MEASURE_RANKS] = 1;
    measured[MEASURE_MIN_RANK_TIME] = measured[MEASURE_TIME];
    measured[MEASURE_RANK_TIME] = measured[MEASURE_ACTIVE_TIME];
    measured[MEASURE_OUTSIDE_MPI_TIME] = measured[MEASURE_MAX_OUTSIDE_MPI_TIME] =
        at_least_zero(measured[MEASURE_ACTIVE_TIME] - lead->measures[MEASURE_MPI_TIME]);
    measured[MEASURE_THREAD_IMBALANCE_TIME] = at_least_zero(
        measured[MEASURE_MAX_WORK_TIME] - measured[MEASURE_WORK_TIME] / measured[MEASURE_THREADS]);
}

static void walker_start(struct walker *walker, struct summary *summary, const struct part *part)
{
    const size_t model = summary_model(summary, part->facts[FACT_ARCH], part->facts[FACT_PROCESSOR],
                                       part->facts[FACT_CONSTANTS]);
    *walker = (struct walker){.part = part,
                              .regions = must_alloc(part->regions.count, sizeof *walker->regions),
                              .columns = must_alloc(part->event_count, sizeof(size_t)),
                              .presence = summary->models[model].presence};
    walker->sources = measure_sources(summary, part, &walker->source_count);
    for (size_t e = 0; e < part->event_count; e++)
        walker->columns[e] = summary_column(summary, model, &part->events[e]);
    walker->causes.summary = summary;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        walker->causes.measures[cause] = summary_match_measure(summary, &cause_columns[cause]);
    walker->width = summary->column_count;
    walker->positions = regions_map(&summary->regions, &part->regions, false);
    for (size_t i = 0; i < part->regions.count; i++) {
        const struct region *region = &part->regions.items[i];
        walker->regions[i] = (struct region_info){
            .is_setup = region_sets_up_mpi(region),
            .communicates = region_communicates(region),
            .is_serial = region->kind != KIND_OMP && region->kind != KIND_MPI &&
                         (i == 0 || walker->regions[region->parent].is_serial)};
    }
}

/* In an MPMD launch, each thread's row of its program has a copy before it, for the root. */
static bool needs_root_row(const struct walker *walker, const struct row *row)
{
    return row->region == 0 && walker->positions[0] != 0;
}

/* An idle thread's counts add to its rank's, but not its time. The main thread still says how
 * long the rank took. */
static void add_thread(struct tally *rank, const struct thread_tally *thread)
{
    static const enum measure diluted[] = {MEASURE_THREADS,          MEASURE_THREAD_TIME,
                                           MEASURE_SELF_THREAD_TIME, MEASURE_WORK_TIME,
                                           MEASURE_MAX_WORK_TIME,    MEASURE_SERIAL_TIME};
    static const enum measure spans[] = {MEASURE_TIME, MEASURE_SELF_TIME, MEASURE_ACTIVE_TIME};
    struct tally added = thread->tally;
    const uint32_t flags = added.marks.flags;
    for (size_t i = 0; (flags & ROW_IDLE_THREAD) && i < COUNT_OF(diluted); i++)
        added.measures[diluted[i]] = 0;
    for (size_t i = 0; (flags & ROW_IDLE_THREAD) && thread->thread && i < COUNT_OF(spans); i++)
        added.measures[spans[i]] = 0;
    added.marks.flags &= ~(uint32_t)(ROW_IDLE_THREAD | ROW_PLAIN_THREAD);
    tally_add(rank, &added, NULL);
}

/* While a plain thread is at work, or it sleeps itself, the main thread does not work alone. */
static void discount_serial_time(const struct walker *walker, struct rank_tallies *rank)
{
    double beside = 0, run = 0;
    for (size_t i = 0; i < rank->thread_row_count; i++) {
        const struct tally *tally = &rank->threads[i].tally;
        run = fmax(run, tally->measures[MEASURE_TIME]);
        if ((tally->marks.flags & (ROW_PLAIN_THREAD | ROW_IDLE_THREAD)) == ROW_PLAIN_THREAD)
            beside = fmax(beside, tally->measures[MEASURE_TIME]);
    }
    if (beside > 0)
        beside = fmin(run, fmax(beside, account_of(walker, 0, "split_asleep")));
    for (size_t i = 0; beside > 0 && i < rank->thread_row_count; i++)
        rank->threads[i].tally.measures[MEASURE_SERIAL_TIME] *= 1 - beside / run;
}

static void fill_rank(const struct walker *walker, struct rank_tallies *rank, struct tally *regions,
                      size_t region_count)
{
    const struct process *process = rank->process;
    rank->thread_row_count = 0;
    for (size_t i = 0; i < process->row_count; i++) {
        const struct row *row = &walker->part->rows[process->first_row + i];
        if (walker->positions[row->region] != NO_INDEX)
            rank->thread_row_count += needs_root_row(walker, row) ? 2 : 1;
    }
    for (size_t i = process->row_count, kept = rank->thread_row_count; i-- > 0;) {
        const struct row *row = &walker->part->rows[process->first_row + i];
        if (walker->positions[row->region] == NO_INDEX)
            continue;
        struct thread_tally *thread = &rank->threads[--kept];
        walker->row_tallies[i] = kept;
        thread->thread = row->thread;
        thread->region = walker->positions[row->region];
        fill_thread(walker, process->first_row + i, &thread->tally);
        if (needs_root_row(walker, row)) {
            struct thread_tally *root = &rank->threads[--kept];
            root->thread = row->thread;
            root->region = 0;
            tally_reset(&root->tally, walker->width);
            tally_add_to_root(&root->tally, &thread->tally, NULL);
        }
    }
    for (size_t i = 0; i < region_count; i++)
        if (!tally_is_empty(&regions[i]))
            tally_reset(&regions[i], walker->width);
    discount_serial_time(walker, rank);
    for (size_t i = 0; i < rank->thread_row_count; i++)
        add_thread(&regions[rank->threads[i].region], &rank->threads[i]);
    for (size_t i = 0; i < rank->thread_row_count; i++) {
        struct tally *tally = &rank->threads[i].tally;
        if (isnan(regions[rank->threads[i].region].measures[MEASURE_RANKS]))
            finish_rank(&regions[rank->threads[i].region], tally);
        finish_rank(tally, tally);
    }
}

static void add_rank_measures(const struct walker *walker, const struct rank_tallies *rank,
                              struct tally *regions, size_t region_count)
{
    const struct rank_record *record = &rank->process->record;
    if (!rank->thread_row_count)
        return;
    regions[0].measures[MEASURE_THREADS_PER_CPU] =
        regions[walker->positions[0]].measures[MEASURE_THREADS_PER_CPU] =
            record->cpus > 0 ? (double)record->threads / record->cpus : NAN;
    const struct tally_targets targets = {.part = walker->part,
                                          .process =
                                              (size_t)(rank->process - walker->part->processes),
                                          .positions = walker->positions,
                                          .regions = regions,
                                          .region_count = region_count,
                                          .threads = rank->threads,
                                          .thread_count = rank->thread_row_count,
                                          .row_tallies = walker->row_tallies};
    for (size_t i = 0; i < walker->source_count; i++)
        tally_measure(&targets, &walker->sources[i]);
    struct rank_causes causes = walker->causes;
    causes.rank = &targets;
    net_times_derive(&causes);
    rank_trends_derive(&causes);
}

void walk_part(struct summary *summary, const struct part *part, const bool *included,
               rank_visitor visit, void *context)
{
    struct walker walker;
    walker_start(&walker, summary, part);
    size_t most_rows = 0;
    for (size_t i = 0; i < part->process_count; i++)
        most_rows =
            part->processes[i].row_count > most_rows ? part->processes[i].row_count : most_rows;
    walker.row_tallies = must_alloc(most_rows, sizeof *walker.row_tallies);
    most_rows *= regions_have_programs(&summary->regions) ? 2 : 1;
    const size_t region_count = summary->regions.count;
    struct tally *regions = tallies_create(region_count, walker.width);
    struct rank_tallies rank = {
        .part = part, .regions = regions, .threads = must_alloc(most_rows, sizeof *rank.threads)};
    for (size_t i = 0; i < part->process_count; i++) {
        if (!included[i])
            continue;
        rank.process = &part->processes[walker.process = i];
        fill_rank(&walker, &rank, regions, region_count);
        share_out_own_time(&summary->regions, regions, rank.threads, rank.thread_row_count);
        add_rank_measures(&walker, &rank, regions, region_count);
        visit(context, &rank);
    }
    for (size_t i = 0; i < most_rows; i++)
        tally_clear(&rank.threads[i].tally);
    tallies_destroy(regions, region_count);
    free(rank.threads);
    free(walker.regions);
    free(walker.columns);
    free(walker.positions);
    free(walker.row_tallies);
    free(walker.sources);
}

static void add_rank(void *summary, const struct rank_tallies *rank)
{
    summary_add_rank(summary, rank->process, rank->regions);
}

struct summary *summary_of_part(const struct part *part, const bool *included)
{
    struct summary *summary = summary_create_for(part, cause_columns, CAUSE_COUNT);
    walk_part(summary, part, included, add_rank, summary);
    size_t *regions = regions_map(&summary->regions, &part->regions, false);
    site_sums_add_part(&summary->sites, part, included, regions);
    stack_sums_add_part(&summary->stacks, part, included);
    free(regions);
    return summary;
}
