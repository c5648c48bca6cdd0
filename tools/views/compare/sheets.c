#include "tools/views/compare/sheets.h"

#include "tools/support/figure.h"
#include "tools/views/compare/shown_regions.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum mark { MARK_ESTIMATED, MARK_PARTIAL, MARK_DOUBTFUL, MARK_MISSING, MARK_COUNT };
static const char *const meanings[MARK_COUNT] = {
    "~ estimated", "(in brackets) partial", "? doubtful",
    "n/a not in this run, or nothing to compare it with"};

struct maker {
    const struct study *study;
    const struct comparison *comparison;
    struct shown_regions shown;
    struct sheets sheets;
    struct sheet *sheet; /* the one being made */
    bool has_mark[MARK_COUNT];
};

char *short_size(const struct compared_run *run)
{
    return must_format("%zux%.4g", run->ranks, (double)run->threads / (double)run->ranks);
}

/* `headings` are separated by commas. */
static void start_sheet(struct maker *maker, const char *title, const char *headings,
                        const char *explanation)
{
    maker->sheet = APPEND(maker->sheets.items, maker->sheets.count);
    *maker->sheet = (struct sheet){.title = title, .explanation = explanation};
    strings_split(&maker->sheet->headings, headings, ",");
}

/* This and the next take the text over. */
static struct sheet_row *start_row(struct maker *maker, char *name, size_t depth)
{
    struct sheet_row *row = APPEND(maker->sheet->rows, maker->sheet->row_count);
    *row = (struct sheet_row){.name = name, .depth = depth, .region = NO_INDEX};
    return row;
}

static void add_cell(struct maker *maker, char *text)
{
    strings_add(&maker->sheet->rows[maker->sheet->row_count - 1].cells, text);
    free(text);
}

static void add_reading(struct maker *maker, struct reading reading, const char *unit)
{
    const bool is_estimate = reading.quality == QUALITY_ESTIMATED,
               is_partial = reading.quality == QUALITY_PARTIAL;
    maker->has_mark[MARK_ESTIMATED] |= is_estimate;
    maker->has_mark[MARK_PARTIAL] |= is_partial;
    maker->has_mark[MARK_DOUBTFUL] |= reading.is_doubtful;
    maker->has_mark[MARK_MISSING] |= isnan(reading.number);
    add_cell(maker, must_format("%s%s%s%s",
                                is_partial    ? "("
                                : is_estimate ? "~"
                                              : "",
                                figure_of(reading.number, unit).text,
                                reading.is_doubtful ? "?" : "", is_partial ? ")" : ""));
}

static struct sheet_row *start_region(struct maker *maker, const struct shown_region *shown)
{
    struct sheet_row *row = start_row(
        maker, must_strdup(maker->comparison->regions[shown->region].label), shown->depth);
    row->region = shown->region;
    maker->sheet->left_out = maker->shown.left_out;
    return row;
}

static void add_scaling_runs(struct maker *maker)
{
    const struct scaling *scaling = maker->study->scaling;
    start_sheet(maker, "Runs", "run,ranks,threads,time,speed-up,ideal,efficiency",
                "Threads are those of all ranks together.");
    for (size_t i = 0; i < maker->comparison->run_count; i++) {
        const struct compared_run *run = &maker->comparison->runs[i];
        start_row(maker, must_strdup(run->name), 0);
        add_cell(maker, must_format("%zu", run->ranks));
        add_cell(maker, must_format("%zu", run->threads));
        add_reading(maker, comparison_reading(maker->comparison, i, 0, KEPT_TIME), "s");
        add_reading(maker, scaling_speed_up(scaling, i, 0, KEPT_TIME), "");
        add_reading(maker, (struct reading){.number = scaling_ideal(scaling, i)}, "");
        add_reading(maker, scaling_efficiency(scaling, i, 0, KEPT_TIME), "relative");
    }
}

static void start_sheet_of_sizes(struct maker *maker, const char *title, const char *explanation)
{
    const struct scaling *scaling = maker->study->scaling;
    start_sheet(maker, title, "ranks x threads", explanation);
    for (size_t size = 0; size < scaling->size_count; size++) {
        char *heading = short_size(&maker->comparison->runs[scaling->sizes[size]]);
        strings_add(&maker->sheet->headings, heading);
        free(heading);
    }
}

static struct reading time_in(const struct scaling *scaling, size_t run, size_t region,
                              enum kept_column column)
{
    return comparison_reading(scaling->comparison, run, region, column);
}

static const struct by_region {
    const char *title, *unit, *explanation;
    struct reading (*read)(const struct scaling *scaling, size_t run, size_t region,
                           enum kept_column column);
} by_region[] = {
    {"Time", "s", "The longest thread's time in each region, with the regions in it.", time_in},
    {SPEED_UP, "", "How many times as fast as in the base run the work gets done.",
     scaling_speed_up},
    {SCALING_EFFICIENCY, "relative", "The speed-up over the ideal one.", scaling_efficiency}};

static void add_sizes(struct maker *maker, const struct by_region *table, size_t region,
                      enum kept_column column)
{
    const struct scaling *scaling = maker->study->scaling;
    for (size_t size = 0; size < scaling->size_count; size++)
        add_reading(maker, table->read(scaling, scaling->sizes[size], region, column), table->unit);
}

static void add_scaling_regions(struct maker *maker, const struct by_region *table)
{
    const struct scaling *scaling = maker->study->scaling;
    start_sheet_of_sizes(maker, table->title, table->explanation);
    bool starts_mpi = false;
    for (size_t region = 0; region < maker->comparison->tree.count; region++)
        starts_mpi |= region_sets_up_mpi(&maker->comparison->tree.items[region]);
    for (size_t i = 0; i < maker->shown.count; i++) {
        const size_t region = maker->shown.items[i].region;
        /* It may be in the time table alone, as a call that one rank has no need of is. */
        if (isnan(table->read(scaling, scaling->base, region, KEPT_TIME).number) &&
            table->read != time_in)
            continue;
        start_region(maker, &maker->shown.items[i])->is_named =
            scaling->stall_count && scaling->stalls->region == region;
        add_sizes(maker, table, region, KEPT_TIME);
        if (region == 0 && starts_mpi) {
            start_row(maker,
                      must_format("%s without MPI's start-up", maker->comparison->regions[0].label),
                      0);
            add_sizes(maker, table, region, KEPT_ACTIVE_TIME);
        }
    }
}

/* Only a hybrid job has both an MPI and an OpenMP part to tell apart. */
static void add_pop_factors(struct maker *maker)
{
    const struct scaling *scaling = maker->study->scaling;
    const struct compared_run *runs = maker->comparison->runs;
    bool has_ranks = false, has_threads = false;
    for (size_t run = 0; run < maker->comparison->run_count; run++) {
        has_ranks |= runs[run].ranks > 1;
        has_threads |= runs[run].threads > runs[run].ranks;
    }
    start_sheet_of_sizes(maker, "POP factors",
                         "Parallel efficiency is the useful share of all threads' time: load "
                         "balance times communication efficiency. Computation scaling falls as the "
                         "same work takes more useful time. MPI's start-up and end are left out.");
    for (size_t i = 0; i < (has_ranks && has_threads ? POP_FACTORS : POP_OVERALL_FACTORS); i++) {
        start_row(maker, must_strdup(pop_factors[i].name), pop_factors[i].depth);
        for (size_t size = 0; size < scaling->size_count; size++)
            add_reading(maker, runs[scaling->sizes[size]].factors[i], "relative");
    }
    start_row(maker, must_strdup(COMPUTATION_SCALING), 0);
    for (size_t size = 0; size < scaling->size_count; size++)
        add_reading(maker, scaling_of_computation(scaling, scaling->sizes[size]), "relative");
}

static char *date_of(const struct compared_run *run)
{
    char date[64] = "none";
    struct tm parts;
    if (run->started < 1e11 && localtime_r(&(time_t){(time_t)run->started}, &parts))
        strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &parts);
    return must_strdup(date);
}

static void add_history_runs(struct maker *maker)
{
    const struct comparison *comparison = maker->comparison;
    const struct history *history = maker->study->history;
    const int digits = (int)log10((double)comparison->run_count) + 1;
    start_sheet(maker, "Runs", "run,started,time,MPI start-up",
                "The time is without MPI's start-up and end, which the last column has.");
    for (size_t i = 0; i < comparison->run_count; i++) {
        const struct reading active = comparison_reading(comparison, i, 0, KEPT_ACTIVE_TIME);
        struct reading start_up = comparison_reading(comparison, i, 0, KEPT_TIME);
        start_up.number -= active.number;
        struct sheet_row *row =
            start_row(maker, must_format("%*zu  %s", digits, i + 1, comparison->runs[i].name), 0);
        for (size_t k = 0; k < history->step_count; k++)
            row->is_named |= history->steps[k].run == i;
        add_cell(maker, date_of(&comparison->runs[i]));
        add_reading(maker, active, "s");
        add_reading(maker, start_up, "s");
    }
}

static void add_trends(struct maker *maker)
{
    start_sheet(
        maker, "Regions", "region,before,after,change,at run",
        "Mean times before and after the largest change. Where no run is named, they are of the "
        "earlier and the later half of the runs, and may differ by noise alone.");
    maker->sheet->has_trends = true;
    for (size_t i = 0; i < maker->shown.count; i++) {
        const struct trend *trend = &maker->study->history->trends[maker->shown.items[i].region];
        const double growth = trend->after / trend->before - 1;
        const bool has_changed = trend->changed_at != NO_INDEX;
        start_region(maker, &maker->shown.items[i])->is_named = has_changed;
        add_reading(maker, (struct reading){.number = trend->before}, "s");
        add_reading(maker, (struct reading){.number = trend->after}, "s");
        add_cell(maker, isnan(growth)  ? must_strdup(!has_changed           ? "n/a"
                                                     : isnan(trend->before) ? "new"
                                                                            : "gone")
                        : growth < 100 ? must_format("%+.1f%%", 100 * growth)
                                       : must_strdup("> 100x"));
        add_cell(maker, has_changed ? must_format("%zu", trend->changed_at + 1) : must_strdup("-"));
    }
}

struct sheets sheets_of(const struct study *study, size_t top, size_t usual)
{
    struct maker maker = {.study = study,
                          .comparison = study->comparison,
                          .shown = choose_regions(study, top, usual)};
    if (study->scaling) {
        add_scaling_runs(&maker);
        add_pop_factors(&maker);
        for (size_t i = 0; i < COUNT_OF(by_region); i++)
            add_scaling_regions(&maker, &by_region[i]);
    } else {
        add_trends(&maker);
        add_history_runs(&maker);
    }
    struct text legend = {0};
    for (enum mark mark = 0; mark < MARK_COUNT; mark++)
        if (maker.has_mark[mark])
            text_addf(&legend, "%s%s", legend.length ? ";  " : "", meanings[mark]);
    maker.sheets.legend = text_take(&legend);
    free(maker.shown.items);
    return maker.sheets;
}

void sheets_clear(struct sheets *sheets)
{
    for (size_t i = 0; i < sheets->count; i++) {
        struct sheet *sheet = &sheets->items[i];
        for (size_t k = 0; k < sheet->row_count; k++) {
            free(sheet->rows[k].name);
            strings_clear(&sheet->rows[k].cells);
        }
        strings_clear(&sheet->headings);
        free(sheet->rows);
    }
    free(sheets->items);
    free(sheets->legend);
    *sheets = (struct sheets){0};
}
