#include "tools/views/compare/study_plots.h"

#include "tools/views/compare/plot.h"
#include "tools/views/compare/sheets.h"

#include <math.h>
#include <stdlib.h>

enum { NAMED_REGIONS = 3 };
#define LEAST_SHARE 0.02 /* of a run, for a region to be plotted for its size alone */
#define SLIGHT_SHARE 0.002

/* The regions that have a line, and room for the lines' readings. */
struct plotter {
    FILE *stream;
    const struct study *study;
    struct index_set regions;
    struct strings names, places;
    struct reading *readings;
};

static double own_share(const struct comparison *comparison, size_t region)
{
    double share = 0;
    for (size_t run = 0; run < comparison->run_count; run++)
        share = fmax(share, comparison_reading(comparison, run, region, KEPT_OWN_TIME).number /
                                comparison_reading(comparison, run, 0, KEPT_ACTIVE_TIME).number);
    return share;
}

/* The program, those that the first conclusions name, and then those with most time of their own.
 */
static void choose_lines(struct plotter *plotter)
{
    const struct study *study = plotter->study;
    const struct comparison *comparison = study->comparison;
    struct index_set *regions = &plotter->regions;
    if (comparison->regions[0].is_wanted)
        index_set_add(regions, 0);
    for (size_t i = 0; study->scaling && i < study->scaling->stall_count && i < NAMED_REGIONS; i++)
        index_set_add(regions, study->scaling->stalls[i].region);
    for (size_t i = 0; study->history && i < study->history->step_count; i++)
        if (!study->history->steps[i].is_inherited && regions->count <= NAMED_REGIONS)
            index_set_add(regions, study->history->steps[i].region);
    for (size_t best = 0; best != NO_INDEX && regions->count < PLOT_COLOURS;) {
        double most = comparison->regions[0].is_wanted ? LEAST_SHARE : 0;
        best = NO_INDEX;
        for (size_t region = 0; region < comparison->tree.count; region++) {
            if (comparison->regions[region].is_wanted && !index_set_has(regions, region) &&
                !region_sets_up_mpi(&comparison->tree.items[region]) &&
                own_share(comparison, region) > most) {
                most = own_share(comparison, region);
                best = region;
            }
        }
        if (best != NO_INDEX)
            index_set_add(regions, best);
    }
    for (size_t i = 0; i < regions->count; i++) {
        char *name = comparison_describe_region(comparison, regions->items[i]);
        strings_add(&plotter->names, name);
        free(name);
    }
}

/* The caller fills in the readings. */
static struct reading *add_line(const struct plotter *plotter, struct plot *plot, const char *name,
                                bool is_guide)
{
    struct reading *readings = plotter->readings + plot->line_count * plotter->places.count;
    plot->lines[plot->line_count++] = (struct plot_line){name, readings, is_guide};
    return readings;
}

/* Its speed-up, from next to nothing, would dwarf the other lines. */
static bool is_slight_in_base(const struct scaling *scaling, size_t region)
{
    return comparison_reading(scaling->comparison, scaling->base, region, KEPT_TIME).number <
           SLIGHT_SHARE *
               comparison_reading(scaling->comparison, scaling->base, 0, KEPT_TIME).number;
}

enum scaling_plot { PLOT_SPEED_UP, PLOT_EFFICIENCY, PLOT_TIME };

static void plot_regions(const struct plotter *plotter, struct plot plot, enum scaling_plot which)
{
    const struct scaling *scaling = plotter->study->scaling;
    for (size_t i = 0; i < plotter->regions.count; i++) {
        const size_t region = plotter->regions.items[i];
        struct reading *readings = add_line(plotter, &plot, plotter->names.items[i], false);
        for (size_t size = 0; size < scaling->size_count; size++) {
            const size_t run = scaling->sizes[size];
            readings[size] =
                which != PLOT_TIME && i && is_slight_in_base(scaling, region) ? no_reading
                : which == PLOT_SPEED_UP ? scaling_speed_up(scaling, run, region, KEPT_TIME)
                : which == PLOT_EFFICIENCY
                    ? scaling_efficiency(scaling, run, region, KEPT_TIME)
                    : comparison_reading(scaling->comparison, run, region, KEPT_TIME);
        }
    }
    struct reading *ideal = which == PLOT_TIME ? NULL : add_line(plotter, &plot, "ideal", true);
    for (size_t size = 0; ideal && size < scaling->size_count; size++)
        ideal[size] = (struct reading){
            .number = which == PLOT_SPEED_UP ? scaling_ideal(scaling, scaling->sizes[size]) : 1};
    write_plot(plotter->stream, &plot);
}

static void plot_factors(const struct plotter *plotter, struct plot plot)
{
    const struct scaling *scaling = plotter->study->scaling;
    for (size_t i = 0; i <= POP_OVERALL_FACTORS; i++) {
        const bool is_factor = i < POP_OVERALL_FACTORS;
        struct reading *readings =
            add_line(plotter, &plot, is_factor ? pop_factors[i].name : COMPUTATION_SCALING, false);
        for (size_t size = 0; size < scaling->size_count; size++)
            readings[size] = is_factor ? scaling->comparison->runs[scaling->sizes[size]].factors[i]
                                       : scaling_of_computation(scaling, scaling->sizes[size]);
    }
    write_plot(plotter->stream, &plot);
}

static struct plot titled(struct plot plot, const char *title, const char *unit)
{
    plot.title = title;
    plot.unit = unit;
    return plot;
}

/* Threads are on a logarithmic axis, unless two sizes have the same number. */
static void plot_scaling(struct plotter *plotter)
{
    const struct scaling *scaling = plotter->study->scaling;
    double *positions = must_alloc(scaling->size_count, sizeof *positions);
    bool is_rising = true;
    for (size_t size = 0; size < scaling->size_count; size++) {
        const struct compared_run *run = &scaling->comparison->runs[scaling->sizes[size]];
        char *name = short_size(run);
        strings_add(&plotter->places, name);
        free(name);
        positions[size] = log2((double)run->threads);
        is_rising &= !size || positions[size] > positions[size - 1];
    }
    const struct plot plot = {.axis = "ranks x threads",
                              .places = &plotter->places,
                              .positions = is_rising ? positions : NULL};
    struct plot speed_up = titled(plot, SPEED_UP, "");
    speed_up.is_logarithmic = true;
    plot_regions(plotter, speed_up, PLOT_SPEED_UP);
    plot_regions(plotter, titled(plot, SCALING_EFFICIENCY, "relative"), PLOT_EFFICIENCY);
    plot_regions(plotter, titled(plot, "Time", "s"), PLOT_TIME);
    plot_factors(plotter, titled(plot, "POP factors", "relative"));
    free(positions);
}

static void read_times(const struct history *history, size_t region, struct reading *readings)
{
    for (size_t run = 0; run < history->comparison->run_count; run++)
        readings[run] = history_time(history, run, region);
}

static void plot_history(struct plotter *plotter)
{
    const struct history *history = plotter->study->history;
    const struct comparison *comparison = history->comparison;
    bool *is_marked = must_alloc(comparison->run_count, sizeof *is_marked);
    for (size_t run = 0; run < comparison->run_count; run++)
        strings_add(&plotter->places, comparison->runs[run].name);
    for (size_t i = 0; i < history->step_count; i++)
        is_marked[history->steps[i].run] |=
            index_set_has(&plotter->regions, history->steps[i].region);
    struct plot plot = {.title = "Time by run",
                        .unit = "s",
                        .axis = history->step_count
                                    ? "runs, oldest first; a dashed line marks a change"
                                    : "runs, oldest first",
                        .places = &plotter->places,
                        .is_marked = is_marked,
                        .is_wide = true};
    for (size_t i = 0; i < plotter->regions.count; i++)
        read_times(history, plotter->regions.items[i],
                   add_line(plotter, &plot, plotter->names.items[i], false));
    write_plot(plotter->stream, &plot);
    free(is_marked);
}

void write_study_plots(FILE *stream, const struct study *study)
{
    struct plotter plotter = {.stream = stream,
                              .study = study,
                              .readings = must_alloc(MOST_PLOT_LINES * study->comparison->run_count,
                                                     sizeof(struct reading))};
    choose_lines(&plotter);
    if (study->scaling)
        plot_scaling(&plotter);
    else
        plot_history(&plotter);
    free(plotter.regions.items);
    strings_clear(&plotter.names);
    strings_clear(&plotter.places);
    free(plotter.readings);
}

void write_trend_plot(FILE *stream, const struct history *history, size_t region)
{
    const size_t runs = history->comparison->run_count;
    struct reading *readings = must_alloc(runs, sizeof *readings);
    read_times(history, region, readings);
    write_small_plot(stream, readings, runs, history->trends[region].changed_at);
    free(readings);
}
