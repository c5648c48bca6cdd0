/* What inst merge prints. */
#include "tools/query/findings.h"
#include "tools/views/grid.h"
#include "tools/views/sampled.h"
#include "tools/views/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COSTLIEST = 8, SUMMARY_FINDINGS = 3, HOT_FUNCTIONS = 5 };

/* An MPI call or a shared routine can be costly in several places. */
static char *distinct_label(const struct summary *summary, size_t index)
{
    const struct region *region = &summary->regions.items[index];
    char *label = region_label(summary, index);
    for (size_t other = 1; region->parent > 0 && other < summary->regions.count; other++) {
        if (other == index || strcmp(summary->regions.items[other].name, region->name) != 0)
            continue;
        char *above = region_label(summary, (size_t)region->parent),
             *both = must_format("%s in %s", label, above);
        free(above);
        free(label);
        return both;
    }
    return label;
}

static void print_costliest(const struct page *page, struct study *study)
{
    const struct summary *summary = study->summary;
    size_t *order = must_alloc(summary->regions.count, sizeof *order), count = 0;
    for (size_t region = 0; region < summary->regions.count; region++)
        if (!tally_is_empty(&summary->tallies[region]))
            order[count++] = region;
    sort_regions(study, summary->tallies, &(struct quantity){.measure = MEASURE_SELF_TIME}, order,
                 count);
    struct grid grid = {0};
    for (size_t i = 0; i < count && i < COSTLIEST; i++)
        grid_add_row(&grid, study_job_row(study, order[i]), distinct_label(summary, order[i]), 0);
    if (count > 1 || !isnan(summary->tallies[0].measures[MEASURE_TIME]))
        print_heading(page, "Costliest regions");
    print_time_grid(page, study, &grid);
    if (count > 1)
        print_metric_grid(page, study, &grid, TAG_GRID, true, 1);
    grid_clear(&grid);
    free(order);
}

static void print_summary(const struct page *page, struct study *study)
{
    struct error ignored;
    print_header(page, study);
    print_findings(page, study, SUMMARY_FINDINGS);
    print_costliest(page, study);
    struct study *functions = sampled_study(study, BY_FUNCTION, &ignored);
    if (functions)
        print_samples(page, functions, HOT_FUNCTIONS, false);
    study_close(functions);
    print_metric_tree(page, study);
    print_notes(page, study);
}

static void print_launch_row(const struct page *page, struct study *study)
{
    static const char *const headline[] = {"CPI", "L2 Cache Miss Rate", "MPI Share",
                                           "Parallel Efficiency"};
    const struct summary *summary = study->summary;
    print_fitted(page, summary->facts[FACT_LAUNCH], 13);
    print_fitted(page, summary->facts[FACT_PROGRAM], page->width - 69);
    fprintf(page->stream, " %6zu %8s", summary->member_count,
            figure_of(summary->tallies[0].measures[MEASURE_TIME], "s").text);
    study_set_row(study, study->whole);
    for (size_t i = 0; i < COUNT_OF(headline); i++) {
        struct error ignored;
        const struct metric *metric = metric_find(study->definitions, headline[i], &ignored);
        print_value(
            page, study,
            &(struct quantity){.unit = metric->unit, .measure = MEASURE_COUNT, .metric = metric},
            i == 0   ? 7
            : i == 1 ? 10
                     : 8);
    }
    fprintf(page->stream, "%s\n", study->is_partial ? "partial" : "");
}

bool print_job_summaries(struct inputs *inputs, const struct options *options, struct error *error)
{
    const struct page page = page_for(stdout);
    size_t real = 0, printed = 0;
    for (size_t launch = 0; launch < inputs->launch_count; launch++)
        real += !inputs->launches[launch].is_side_process;
    for (size_t pass = real > 1; pass < 2 && (pass == 0 || inputs->launch_count > 1); pass++) {
        if (pass == 1)
            printf("%s%-13s%-*s %6s %8s%6s %9s %7s %7s\n", printed ? "\n" : "", "launch",
                   (int)page.width - 69, "program", "ranks", "time", "CPI", "L2 miss", "MPI",
                   "effic.");
        for (size_t launch = 0; launch < inputs->launch_count; launch++) {
            enum status status;
            struct study *study = pass == 1 || !inputs->launches[launch].is_side_process
                                      ? study_open(inputs, launch, options, &status, error)
                                      : NULL;
            if (study)
                (pass ? print_launch_row : print_summary)(&page, study);
            printed += study != NULL;
            study_close(study);
        }
    }
    print_legend(&page);
    return printed > 0;
}
