#include "core/timeline.h"

#include "core/notes.h"
#include "core/pages.h"
#include "core/rows.h"
#include "format/intervals.h"
#include "support/clock.h"

#include <math.h>
#include <string.h>

enum {
    /* So many paths are followed from their start, and a few more once they are costly. */
    EARLY_PATHS = 256,
    MOST_PATHS = 320,
    /* Written are the paths that are costliest with their children, and those that are without. */
    COSTLIEST_WHOLE = 3,
    COSTLIEST_ALONE = 5,
    MOST_COLUMNS = 1024,
    REST_IN_COSTS = 300,
    PATIENCE_MILLISECONDS = 1000,
};
#define COSTLY_SHARE 0.01

/* A running total, and how it grew. */
struct track {
    double seen;
    struct series series;
};

struct followed {
    uint32_t path;
    double alone; /* its time without its children's */
    struct track calls, time;
};

/* One path over all lanes, in ticks. */
struct path_total {
    double calls, time, children;
    bool is_followed;
};

static const struct column axis_columns[] = {
    {.name = "start", .unit = "s", .combine = COMBINE_MIN, .scope = COLUMN_OF_PROCESS},
    {.name = "width", .unit = "s", .combine = COMBINE_MAX, .scope = COLUMN_OF_PROCESS}};
static const struct column region_columns[] = {
    {.name = "calls", .unit = "calls"}, {.name = "time", .unit = "s", .combine = COMBINE_MAX}};
static const struct column thread_time_column = {.name = "thread_time", .unit = "s"};
/* Its one row is for the first interval. */
static const struct table axis_table = {"axis", BY(INTERVAL), axis_columns, COUNT_OF(axis_columns)};
static const struct table region_table = {"region_intervals", BY(REGION) | BY(INTERVAL),
                                          region_columns, COUNT_OF(region_columns)};
static const struct table thread_table = {"thread_intervals", BY(INTERVAL), &thread_time_column, 1};

/* Most of it is never touched. */
static struct timeline {
    atomic_flag is_taken;
    atomic_bool has_begun;
    struct intervals intervals;
    double origin, began, advanced_to, due; /* by the calendar; the first is the clock's start */
    double last_cost;
    _Atomic double width;
    double readings[MOST_COLUMNS];
    struct track thread_time, *being_read; /* the second is a source's first column */
    size_t column_count, followed_count;
    struct track columns[MOST_COLUMNS];
    struct followed followed[MOST_PATHS];
    struct path_total totals[MAX_PATHS];
    struct row rows[MAX_PATHS];
} * timeline;

void timeline_start(void)
{
    if (!(timeline = pages_reserve(sizeof *timeline))) {
        note_add("memory ran out, so this run has no time axis");
        return;
    }
    timeline->origin = clock_calendar() - clock_seconds_since_start();
    timeline->width = NARROWEST_INTERVAL;
    series_start(&timeline->thread_time.series, COMBINE_SUM, false, 0);
    EACH_SOURCE (source, axis) {
        for (size_t i = 0; i < source->axis->column_count; i++) {
            const struct column *column = &source->axis->columns[i];
            series_start(&timeline->columns[timeline->column_count++].series, column->combine,
                         strcmp(column->unit, "s") != 0, 0);
        }
    }
}

static double calendar_now(void)
{
    return timeline->origin + clock_seconds_since_start();
}

void timeline_begin(void)
{
    if (!timeline)
        return;
    timeline->began = timeline->advanced_to = calendar_now();
    timeline->intervals = intervals_from(timeline->advanced_to);
    timeline->has_begun = true;
}

double timeline_width(void)
{
    return timeline ? timeline->width : INFINITY;
}

double timeline_next(void)
{
    return timeline ? timeline->width - fmod(calendar_now(), timeline->width) : INFINITY;
}

/* The holder waits for nothing, but may be off its processor. */
static bool take(void)
{
    for (int32_t waited = 0; timeline && timeline->has_begun && waited < PATIENCE_MILLISECONDS;
         waited++) {
        if (!atomic_flag_test_and_set(&timeline->is_taken))
            return true;
        clock_nap(1000000);
    }
    return false;
}

static void reach(double end)
{
    struct intervals *intervals = &timeline->intervals;
    while (!intervals_reach(intervals, end)) {
        series_widen(&timeline->thread_time.series, intervals);
        for (size_t i = 0; i < timeline->column_count; i++)
            series_widen(&timeline->columns[i].series, intervals);
        for (size_t i = 0; i < timeline->followed_count; i++) {
            series_widen(&timeline->followed[i].calls.series, intervals);
            series_widen(&timeline->followed[i].time.series, intervals);
        }
        intervals_widen(intervals);
    }
    timeline->width = intervals->width;
}

/* A total that was read while it changed may step back; later readings make up for it. */
static void follow(struct track *track, double reading, double now)
{
    const double value =
        track->series.combine == COMBINE_SUM ? fmax(0, reading - track->seen) : reading;
    if (isnan(reading))
        return;
    series_add(&track->series, &timeline->intervals, timeline->advanced_to, now, value);
    track->seen += value;
}

double timeline_credit(size_t column, const struct lane *lane, struct credit *credit, double total)
{
    const struct credit before = *credit;
    *credit = (struct credit){total, lane->is_idle};
    const double born = calendar_now() - 1e-9 * (double)(clock_nanoseconds() - lane->created_at);
    if (credit->was_idle != before.was_idle)
        series_add(&timeline->being_read[column].series, &timeline->intervals,
                   fmin(fmax(born, timeline->began), timeline->advanced_to), timeline->advanced_to,
                   credit->was_idle ? -before.seen : before.seen);
    return credit->was_idle ? 0 : total - before.seen;
}

static void follow_sources(double now)
{
    struct track *track = timeline->columns;
    EACH_SOURCE (source, axis) {
        timeline->being_read = track;
        source->read_axis(timeline->readings);
        for (size_t i = 0; i < source->axis->column_count; i++)
            follow(track++, timeline->readings[i], now);
    }
}

/* Returns how much the working threads' time has grown. */
static double total_paths(uint32_t paths, int64_t now, double tick)
{
    struct path_total *totals = timeline->totals;
    double thread_time = 0;
    timeline->being_read = &timeline->thread_time;
    for (uint32_t path = 0; path < paths; path++)
        totals[path] = (struct path_total){.is_followed = totals[path].is_followed};
    for (struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        const uint32_t count = lane->has_regions ? paths : 1;
        rows_fill(lane, now, timeline->rows, count);
        for (uint32_t path = 0; path < count; path++) {
            totals[path].calls += (double)timeline->rows[path].calls;
            totals[path].time = fmax(totals[path].time, timeline->rows[path].time);
        }
        thread_time += timeline_credit(0, lane, &lane->time_on_axis, tick * timeline->rows[0].time);
    }
    for (uint32_t path = 1; path < paths; path++)
        totals[path_at(path)->record.parent].children += totals[path].time;
    return thread_time;
}

/* This thread may be held up while it reads, and a team's time is known only once it has formed. So
 * a region may seem to have taken more time than has passed; the excess waits for later readings.
 */
static void follow_time(struct track *track, double reading, double now, bool is_last)
{
    const double most = track->seen + now - timeline->advanced_to;
    follow(track, is_last || track->seen == 0 ? reading : fmin(reading, most), now);
}

static void follow_regions(double now, int64_t ticks, bool is_last)
{
    const uint32_t paths = path_count();
    const double tick = clock_seconds_per_tick();
    struct path_total *totals = timeline->totals;
    follow(&timeline->thread_time, timeline->thread_time.seen + total_paths(paths, ticks, tick),
           now);
    for (uint32_t path = 0; path < paths && timeline->followed_count < MOST_PATHS; path++) {
        if (totals[path].is_followed ||
            (path >= EARLY_PATHS && totals[path].time < COSTLY_SHARE * totals[0].time))
            continue;
        struct followed *followed = &timeline->followed[timeline->followed_count++];
        totals[path].is_followed = true;
        followed->path = path;
        series_start(&followed->calls.series, COMBINE_SUM, true, timeline->intervals.count);
        series_start(&followed->time.series, COMBINE_SUM, false, timeline->intervals.count);
    }
    for (size_t i = 0; i < timeline->followed_count; i++) {
        struct followed *followed = &timeline->followed[i];
        const struct path_total *total = &totals[followed->path];
        follow(&followed->calls, total->calls, now);
        follow_time(&followed->time, tick * total->time, now, is_last);
        followed->alone = tick * (total->time - total->children);
    }
}

void timeline_advance(bool is_last)
{
    if (!take())
        return;
    const int64_t ticks = clock_ticks();
    const double now = calendar_now();
    if (is_last || now >= timeline->due) {
        const int64_t used = clock_thread_nanoseconds();
        reach(now);
        follow_sources(now);
        follow_regions(now, ticks, is_last);
        timeline->advanced_to = now;
        /* One costly round, as by page faults, must not leave a gap. */
        const double cost = 1e-9 * (double)(clock_thread_nanoseconds() - used);
        timeline->due = now + REST_IN_COSTS * fmin(cost, timeline->last_cost);
        timeline->last_cost = cost;
    }
    atomic_flag_clear(&timeline->is_taken);
}

static void put_tracks(struct journal_writer *writer, const struct table *table,
                       const struct track *tracks)
{
    const uint32_t number = journal_put_table(writer, table);
    for (uint32_t interval = 0; interval < timeline->intervals.count; interval++) {
        for (size_t i = 0; i < table->column_count; i++)
            timeline->readings[i] = tracks[i].series.values[interval];
        journal_put_values(writer, number, table, &interval, timeline->readings);
    }
}

static bool is_among_costliest(const struct followed *region)
{
    size_t costlier_whole = 0, costlier_alone = 0;
    for (const struct followed *other = timeline->followed + 1;
         other < timeline->followed + timeline->followed_count; other++) {
        costlier_whole += other->time.seen > region->time.seen;
        costlier_alone += other->alone > region->alone;
    }
    return region->time.seen > 0 &&
           (costlier_whole < COSTLIEST_WHOLE || costlier_alone < COSTLIEST_ALONE);
}

static void put_regions(struct journal_writer *writer, uint32_t paths)
{
    const uint32_t number = journal_put_table(writer, &region_table);
    for (const struct followed *region = timeline->followed;
         region < timeline->followed + timeline->followed_count; region++) {
        const uint32_t count = region->path < paths && (!region->path || is_among_costliest(region))
                                   ? timeline->intervals.count
                                   : 0;
        for (uint32_t i = 0; i < count; i++)
            if (region->calls.series.values[i] > 0 || region->time.series.values[i] > 0)
                journal_put_values(
                    writer, number, &region_table, (uint32_t[]){region->path, i},
                    (double[]){region->calls.series.values[i], region->time.series.values[i]});
    }
}

void timeline_put(struct journal_writer *writer, uint32_t paths)
{
    if (!take())
        return;
    journal_put_values(writer, journal_put_table(writer, &axis_table), &axis_table, (uint32_t[]){0},
                       (double[]){timeline->intervals.start, timeline->intervals.width});
    put_regions(writer, paths);
    put_tracks(writer, &thread_table, &timeline->thread_time);
    const struct track *tracks = timeline->columns;
    EACH_SOURCE (source, axis) {
        put_tracks(writer, source->axis, tracks);
        tracks += source->axis->column_count;
    }
    atomic_flag_clear(&timeline->is_taken);
}
