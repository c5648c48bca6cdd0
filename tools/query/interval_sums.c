#include "tools/query/interval_sums.h"

#include "format/intervals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums that differ from their total by less than this are the same readings, a moment apart. */
#define CLOSE_ENOUGH 0.01
#define SCALED "scaled to the run's total, which leaves out waiting and inst's own work"

struct collector {
    struct interval_sums *sums;
    const struct summary *summary;
    double end;
    struct breakdown *breakdown;
};

/* One process's intervals. */
struct axis {
    double start, width;
};

static bool axis_of(const struct launch_part *from, size_t process, struct axis *axis)
{
    const struct part_table *table = part_find_table(from->part, "axis");
    const size_t row = table ? part_table_first_row(table, process) : 0;
    if (!from->included[process] || !table || table->column_count < 2 ||
        row == part_table_first_row(table, process + 1))
        return false;
    *axis = (struct axis){part_table_values(table, row)[0], part_table_values(table, row)[1]};
    return axis->start > 0 && axis->start < 1e12 && axis->width >= 1e-6 && axis->width < 1e9;
}

static void find_extent(void *context, const struct launch_part *from)
{
    struct collector *collector = context;
    struct interval_sums *sums = collector->sums;
    struct axis axis;
    for (size_t process = 0; process < from->part->process_count; process++) {
        if (!axis_of(from, process, &axis))
            continue;
        sums->start = fmin(sums->start, axis.start);
        sums->width = fmax(sums->width, axis.width);
        collector->end = fmax(collector->end, fmin(axis.start + MOST_INTERVALS * axis.width,
                                                   from->part->processes[process].record.updated));
    }
}

static size_t interval_at(const struct interval_sums *sums, double time)
{
    const double position = floor((time - sums->start) / sums->width);
    return (size_t)fmax(0, fmin(position, (double)sums->count - 1));
}

static struct tally *tally_at(const struct collector *collector, size_t region, size_t interval)
{
    struct region_intervals *intervals = &collector->sums->regions[region];
    if (!intervals->tallies)
        intervals->tallies = tallies_create(collector->sums->count, 0);
    return &intervals->tallies[interval];
}

static size_t column_of_event(const struct summary *summary, size_t model, const char *name)
{
    for (size_t i = 0; i < summary->column_count; i++)
        if (summary->columns[i].model == model && strcmp(summary->columns[i].event.name, name) == 0)
            return i;
    return NO_INDEX;
}

/* Where one column of a part's table goes. */
struct target {
    size_t measure, declared, count;
};

static struct target target_of(const struct collector *collector, const struct launch_part *from,
                               const struct part_table *table, size_t position)
{
    const struct part_column *column = &table->columns[position];
    if (strcmp(table->name, "event_intervals") != 0)
        return (struct target){measure_find(column->name),
                               summary_find_measure(collector->summary, column->name), NO_INDEX};
    const size_t count = column_of_event(collector->summary, from->model, column->name);
    if (count != NO_INDEX && column->doubt[0] && !collector->sums->doubts[count])
        collector->sums->doubts[count] = must_strdup(column->doubt);
    return (struct target){NO_INDEX, NO_INDEX, count};
}

static void add_value(struct tally *tally, struct target target, const struct part_column *column,
                      int32_t rank, double value)
{
    if (target.count != NO_INDEX) {
        tally_widen(tally, target.count + 1);
        tally->sums[target.count].count += value;
        tally->sums[target.count].weight = 1;
    } else if (target.measure != NO_INDEX) {
        tally->measures[target.measure] = fmax(0, tally->measures[target.measure]) + value;
    } else if (target.declared != NO_INDEX) {
        declared_sum_add(tally_declared_sum(tally, target.declared),
                         &(struct declared_sum){.number = value, .rank = rank}, column->combine);
    }
}

static void break_down(const struct collector *collector, const struct part_table *table,
                       size_t row, struct origin origin)
{
    for (size_t i = 0; collector->breakdown && i < table->column_count; i++)
        (table->columns[i].combine == COMBINE_MAX && strcmp(table->columns[i].unit, "s") != 0
             ? breakdown_add_peak
             : breakdown_add)(collector->breakdown, origin, table->columns[i].name,
                              part_table_values(table, row)[i]);
}

static void add_rows(const struct collector *collector, const struct launch_part *from,
                     const struct part_table *table, const struct target *targets, size_t process)
{
    const int32_t rank = from->part->processes[process].record.rank;
    const size_t region_key = part_table_key_of(table, DIMENSION_REGION),
                 interval_key = part_table_key_of(table, DIMENSION_INTERVAL),
                 end = part_table_first_row(table, process + 1);
    struct axis axis;
    if (!axis_of(from, process, &axis))
        return;
    for (size_t row = part_table_first_row(table, process), last = NO_INDEX; row < end; row++) {
        const uint32_t *keys = part_table_keys(table, row);
        const uint32_t own = region_key == NO_INDEX ? 0 : keys[region_key];
        /* In an MPMD launch, the programs make up the root. */
        const size_t region = own ? from->regions[own] : 0;
        if (region == NO_INDEX)
            continue;
        const struct origin origin = {
            interval_at(collector->sums, axis.start + (keys[interval_key] + 0.5) * axis.width),
            region, rank};
        struct tally *tally = tally_at(collector, region, origin.key);
        break_down(collector, table, row, origin);
        collector->sums->regions[region].ranks += region_key != NO_INDEX && region != last;
        last = region;
        const bool is_slowest = rank == collector->summary->tallies[region].marks.slowest_rank;
        for (size_t i = 0; i < table->column_count; i++)
            if (!isnan(part_table_values(table, row)[i]) &&
                (targets[i].measure != MEASURE_TIME || is_slowest))
                add_value(tally, targets[i], &table->columns[i], rank,
                          part_table_values(table, row)[i]);
    }
}

static void add_part(void *context, const struct launch_part *from)
{
    const struct part *part = from->part;
    for (const struct part_table *table = part->tables; table < part->tables + part->table_count;
         table++) {
        if ((table->dimensions & ~BY(REGION)) != BY(INTERVAL) || strcmp(table->name, "axis") == 0)
            continue;
        struct target *targets = must_alloc(table->column_count, sizeof *targets);
        for (size_t i = 0; i < table->column_count; i++)
            targets[i] = target_of(context, from, table, i);
        for (size_t process = 0; process < part->process_count; process++)
            add_rows(context, from, table, targets, process);
        free(targets);
    }
}

/* The total's error is shared out as if the intervals were independent and alike. */
static void fit_counts(struct interval_sums *sums, const struct tally *whole, size_t column,
                       bool may_scale)
{
    struct tally *tallies = sums->regions[0].tallies;
    const struct count_sum total = tally_sum(whole, column);
    double sum = 0, running = 0, given = 0;
    for (size_t i = 0; i < sums->count; i++)
        sum += tally_sum(&tallies[i], column).count;
    const double scale = sum > 0 && may_scale ? total.count / sum : 1;
    if (fabs(scale - 1) > CLOSE_ENOUGH && !sums->doubts[column])
        sums->doubts[column] = must_strdup(SCALED);
    for (size_t i = 0; i < sums->count; i++) {
        if (tally_sum(&tallies[i], column).weight == 0)
            continue;
        struct count_sum *own = &tallies[i].sums[column];
        running += scale * own->count;
        const double count = rint(running) - given,
                     share = total.count > 0 ? count / total.count : 0;
        *own = (struct count_sum){count, total.variance * share * share * (double)sums->count,
                                  total.weight, total.covered, 0};
        given += count;
    }
}

static void fit_sum(const struct interval_sums *sums, double *(*place)(struct tally *, size_t),
                    size_t which, double total)
{
    struct tally *tallies = sums->regions[0].tallies;
    double sum = 0;
    for (size_t i = 0; i < sums->count; i++)
        sum += fmax(0, *place(&tallies[i], which));
    for (size_t i = 0; sum > 0 && total >= 0 && i < sums->count; i++)
        *place(&tallies[i], which) *= *place(&tallies[i], which) < 0 ? 0 : total / sum;
}

static double *declared_in(struct tally *tally, size_t measure)
{
    return &tally_declared_sum(tally, measure)->number;
}

static double *measure_in(struct tally *tally, size_t measure)
{
    return &tally->measures[measure];
}

/* Totals are read a moment after the axis. The past of a thread that turned idle was taken off
 * evenly, which can leave a little too much or too little. */
static void fit_to_totals(struct interval_sums *sums, const struct summary *summary)
{
    const struct tally *whole = &summary->tallies[0];
    const bool has_all = sums->regions[0].ranks >= summary->member_count;
    for (size_t column = 0; column < summary->column_count; column++)
        if (summary->columns[column].event.name[0])
            fit_counts(sums, whole, column, has_all);
    for (size_t i = 0; has_all && i < summary->declared_count; i++)
        if (summary->declared[i].combine == COMBINE_SUM &&
            strcmp(summary->declared[i].unit, "s") == 0)
            fit_sum(sums, declared_in, i, tally_declared(whole, i));
    if (has_all)
        fit_sum(sums, measure_in, MEASURE_THREAD_TIME, whole->measures[MEASURE_THREAD_TIME]);
}

void interval_sums_collect(struct interval_sums *sums, struct results *results,
                           struct breakdown *breakdown)
{
    const struct summary *summary = results_summary(results);
    *sums =
        (struct interval_sums){.start = INFINITY,
                               .regions = must_alloc(summary->regions.count, sizeof *sums->regions),
                               .doubts = must_alloc(summary->column_count, sizeof(char *))};
    struct collector collector = {sums, summary, 0, breakdown};
    results_visit_parts(results, find_extent, &collector);
    if (sums->width == 0)
        return;
    while ((collector.end - sums->start) / sums->width > MOST_INTERVALS)
        sums->width *= 2;
    sums->start = floor(sums->start / sums->width) * sums->width;
    sums->count = (size_t)fmax(0, (collector.end - sums->start) / sums->width) + 1;
    tally_at(&collector, 0, 0);
    results_visit_parts(results, add_part, &collector);
    fit_to_totals(sums, summary);
}

void interval_sums_clear(struct interval_sums *sums, const struct summary *summary)
{
    for (size_t region = 0; region < summary->regions.count; region++)
        tallies_destroy(sums->regions[region].tallies, sums->count);
    for (size_t column = 0; column < summary->column_count; column++)
        free(sums->doubts[column]);
    free(sums->regions);
    free(sums->doubts);
}
