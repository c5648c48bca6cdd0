#include "tools/store/rank_trends.h"

#include "format/calls.h"
#include "format/intervals.h"
#include "format/stacks.h"
#include "tools/store/trend.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_REPEATS = 5 };
/* Less is noise, and would be mixed up with another rank's slowdown. */
#define LEAST_FACTOR 1.5
#define LEAST_LOSS 0.05
#define ONE_SITE_SHARE 0.95
#define PHASE_SHARE 0.02

struct course {
    uint32_t region; /* in the part */
    size_t first, end;
    double calls[MOST_INTERVALS], times[MOST_INTERVALS];
};

struct axis {
    const struct rank_causes *causes;
    const struct part *part;
    uint32_t process;
    double start, width; /* the start is in seconds from the rank's */
    struct course *courses;
    size_t course_count;
};

static const struct part_table *table_of(const struct axis *axis, const char *name,
                                         uint32_t dimensions, size_t columns,
                                         struct row_range *rows)
{
    const struct part_table *table = part_find_table(axis->part, name);
    if (!table || table->dimensions != dimensions || table->column_count < columns)
        return NULL;
    *rows = part_table_rows(table, &axis->process, 1);
    return rows->end > rows->first ? table : NULL;
}

static void read_courses(struct axis *axis)
{
    struct row_range rows;
    const struct part_table *table =
        table_of(axis, "region_intervals", BY(REGION) | BY(INTERVAL), 2, &rows);
    struct course *course = NULL;
    for (size_t row = table ? rows.first : 0; table && row < rows.end; row++) {
        const uint32_t *keys = part_table_keys(table, row), interval = keys[2];
        if (interval >= MOST_INTERVALS || !keys[1] ||
            axis->causes->rank->positions[keys[1]] == NO_INDEX)
            continue;
        if (!course || course->region != keys[1])
            *(course = APPEND(axis->courses, axis->course_count)) =
                (struct course){.region = keys[1], .first = interval};
        course->end = interval + 1;
        course->calls[interval] = fmax(0, part_table_values(table, row)[0]);
        course->times[interval] = fmax(0, part_table_values(table, row)[1]);
    }
}

static double calls_between(const struct course *course, size_t first, size_t end)
{
    double calls = 0;
    while (first < end)
        calls += course->calls[first++];
    return calls;
}

/* The intervals at the ends and at the change may belong to either side. */
static bool is_change_of_phase(const struct axis *axis, const struct course *step, size_t change)
{
    for (const struct course *other = axis->courses; other < axis->courses + axis->course_count;
         other++) {
        const bool is_early = other->end <= change + 1 && other->end > step->first + 1,
                   is_late = other->first + 1 >= change && other->first + 1 < step->end &&
                             other->first > step->first;
        if (other != step && (is_early || is_late) &&
            calls_between(other, step->first, step->end) >=
                fmax(LEAST_REPEATS, PHASE_SHARE * calls_between(step, step->first, step->end)))
            return true;
    }
    return false;
}

/* The name of the site that makes nearly all of the region's calls, or NULL. */
static const char *only_site(const struct axis *axis, uint32_t region)
{
    const struct part_table *sites = part_known_table(axis->part, &mpi_sites);
    const struct row_range rows =
        sites ? part_table_rows(sites, (uint32_t[]){axis->process, 0, region}, 3)
              : (struct row_range){0};
    double all = 0;
    for (size_t row = rows.first; row < rows.end; row++)
        all += part_table_values(sites, row)[SITE_CALLS];
    for (size_t row = rows.first; row < rows.end; row++)
        if (part_table_values(sites, row)[SITE_CALLS] > ONE_SITE_SHARE * all)
            return part_label(axis->part, axis->process, DIMENSION_SITE,
                              part_table_keys(sites, row)[CALLER_SITE]);
    return NULL;
}

/* Whether the site's function also calls much of the work. A helper that only communicates may
 * serve one phase after another. */
static bool is_in_main_loop(const struct axis *axis, const char *site)
{
    struct row_range rows;
    const struct part_table *stacks =
        table_of(axis, STACK_TABLE, BY(REGION) | BY(STACK), STACK_COLUMNS, &rows);
    const struct regions *frames = &axis->part->frames;
    if (!site || !stacks)
        return false;
    char *function = must_strndup(site, strcspn(site, "@+"));
    double within = 0, all = 0;
    for (size_t row = rows.first; row < rows.end; row++) {
        const uint32_t *keys = part_table_keys(stacks, row);
        if (axis->part->regions.items[keys[1]].kind == KIND_MPI)
            continue;
        int32_t frame = keys[2] < frames->count ? (int32_t)keys[2] : 0;
        while (frame > 0 && !ends_with(frames->items[frame].name, function))
            frame = frames->items[frame].parent;
        all += part_table_values(stacks, row)[STACK_WEIGHT];
        within += frame > 0 ? part_table_values(stacks, row)[STACK_WEIGHT] : 0;
    }
    free(function);
    return within > all / 3;
}

/* How often a program polls says nothing of its steps. */
static bool marks_steps(const struct axis *axis, uint32_t position)
{
    const struct region *region = &axis->part->regions.items[position];
    const struct tally_targets *rank = axis->causes->rank;
    return region_communicates(region) && !strstr(region->name, "Test") &&
           !strstr(region->name, "robe") &&
           rank->regions[rank->positions[region->parent]].measures[MEASURE_CALLS] <
               LEAST_REPEATS * rank->regions->measures[MEASURE_THREADS];
}

static void find_slowdown(const struct axis *axis, struct course *course)
{
    const struct region *region = &axis->part->regions.items[course->region];
    const bool is_call = region->kind == KIND_MPI;
    if (is_call && (course->end < course->first + 2 || !marks_steps(axis, course->region)))
        return;
    /* The steps fill only a part of the intervals at the ends. */
    const size_t first = course->first + is_call, end = course->end - is_call;
    for (size_t i = first; is_call && i < end; i++)
        course->times[i] = axis->width;
    const struct slowdown slowdown =
        trend_slowdown(course->calls + first, course->times + first, end - first);
    if (!(slowdown.lost > LEAST_LOSS * axis->causes->rank->regions->measures[MEASURE_TIME]) ||
        slowdown.factor < LEAST_FACTOR ||
        is_change_of_phase(axis, course, first + slowdown.start) ||
        (is_call && !is_in_main_loop(axis, only_site(axis, course->region))))
        return;
    const struct rank_causes *causes = axis->causes;
    const size_t slow =
        causes->rank->positions[is_call ? (uint32_t)region->parent : course->region];
    cause_add(causes, slow, CAUSE_SLOWDOWN, slowdown.lost);
    cause_add(causes, slow, CAUSE_SLOWDOWN_FACTOR, slowdown.factor);
    cause_add(causes, slow, CAUSE_SLOWDOWN_START,
              fmax(0, axis->start + axis->width * (double)(first + slowdown.start)));
}

static double finalizing_time(const struct axis *axis)
{
    const struct rank_causes *causes = axis->causes;
    double time = 0;
    for (size_t i = 0; i < causes->rank->region_count; i++)
        if (strcmp(causes->summary->regions.items[i].name, "MPI_Finalize") == 0)
            time += fmax(0, causes->rank->regions[i].measures[MEASURE_TIME]);
    return time;
}

static void find_memory_growth(const struct axis *axis)
{
    struct row_range rows;
    const struct part_table *table = table_of(axis, "memory_intervals", BY(INTERVAL), 1, &rows);
    double levels[MOST_INTERVALS] = {0};
    size_t count = 0;
    for (; table && count < MOST_INTERVALS && rows.first + count < rows.end; count++)
        levels[count] = fmax(0, part_table_values(table, rows.first + count)[0]);
    if (count)
        cause_add(axis->causes, 0, CAUSE_MEMORY_GROWTH,
                  trend_growth(levels, (double)(count - 1) - finalizing_time(axis) / axis->width));
}

void rank_trends_derive(const struct rank_causes *causes)
{
    struct axis axis = {
        .causes = causes, .part = causes->rank->part, .process = (uint32_t)causes->rank->process};
    struct row_range rows;
    const struct part_table *table = table_of(&axis, "axis", BY(INTERVAL), 2, &rows);
    if (!table || !((axis.width = part_table_values(table, rows.first)[1]) > 0))
        return;
    axis.start =
        part_table_values(table, rows.first)[0] - axis.part->processes[axis.process].record.started;
    read_courses(&axis);
    for (size_t i = 0; i < axis.course_count; i++)
        find_slowdown(&axis, &axis.courses[i]);
    find_memory_growth(&axis);
    free(axis.courses);
}
