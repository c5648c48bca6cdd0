#include "tools/views/summary.h"

#include "tools/query/region_table.h"
#include "tools/query/sample_table.h"
#include "tools/query/shares.h"
#include "tools/views/grid.h"
#include "tools/views/mpi_section.h"
#include "tools/views/resources.h"
#include "tools/views/sampled.h"
#include "tools/views/sections.h"
#include "tools/views/sparklines.h"
#include "tools/views/stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SCREEN_LINES = 44, HOT_FUNCTIONS = 5 };
#define LEAST_MPI_SHARE 0.01

/* The default summary takes the first of these that fits a screen. */
static const struct fullness {
    size_t findings, regions, paths, sites;
    bool has_course, has_metric_grid, has_metric_tree;
} fullnesses[] = {{3, 8, 5, 3, true, true, true},    {3, 5, 4, 3, false, true, true},
                  {3, 5, 4, 2, false, false, true},  {2, 3, 3, 1, false, false, true},
                  {2, 3, 3, 1, false, false, false}, {1, 3, 3, 1, false, false, false},
                  {1, 2, 2, 1, false, false, false}, {1, 0, 2, 1, false, false, false}};

/* An MPI call or a shared routine can be costly in several places. */
static char *distinct_label(const struct query *query, size_t index)
{
    const struct regions *regions = query_keys(query);
    const struct region *region = &regions->items[index];
    char *label = key_label(query, index);
    for (size_t other = 1; region->parent > 0 && other < regions->count; other++) {
        if (other == index || strcmp(regions->items[other].name, region->name) != 0)
            continue;
        char *above = key_label(query, (size_t)region->parent),
             *both = must_format("%s in %s", label, above);
        free(above);
        free(label);
        return both;
    }
    return label;
}

static void print_costliest(const struct page *page, struct query *query,
                            const struct fullness *fullness)
{
    const struct query_row *rows = query_rows(query);
    size_t *order = must_alloc(query_keys(query)->count, sizeof *order), count = 0;
    for (size_t region = 0; region < query_keys(query)->count; region++)
        if (!rows[region].is_empty)
            order[count++] = region;
    shares_sort(query, order, count);
    /* A lone program has said it all in its call paths. */
    if (!fullness->regions ||
        (count == 1 && results_summary(query_results(query))->stacks.frames.count))
        count = 0;
    struct grid grid = {0};
    for (size_t i = 0; i < count && i < fullness->regions; i++)
        grid_add_row(&grid, &rows[order[i]], distinct_label(query, order[i]), 0);
    if (count > 1 || (count && !isnan(query_measure(query, &rows[0], MEASURE_TIME))))
        print_heading(page, "Costliest regions");
    print_time_grid(page, query, &grid);
    if (count > 1 && fullness->has_metric_grid)
        print_metric_grid(page, query, &grid, TAG_GRID, true, 1);
    grid_clear(&grid);
    free(order);
}

static void print_sections(const struct page *page, struct query *query,
                           const struct findings *findings, const struct fullness *fullness)
{
    struct error ignored;
    print_header(page, query_results(query));
    print_resources(page, query);
    print_findings(page, query, findings, fullness->findings);
    if (fullness->has_course)
        print_course(page, query);
    print_call_paths(page, query, fullness->paths);
    print_costliest(page, query, fullness);
    print_mpi_section(page, query, fullness->sites, LEAST_MPI_SHARE);
    const struct query_request request = request_for_samples(query_request(query), &by_function);
    struct query *functions = query_open(query_results(query), &request, &ignored);
    if (functions)
        print_samples(page, functions, HOT_FUNCTIONS, false);
    query_close(functions);
    if (fullness->has_metric_tree)
        print_metric_tree(page, query);
    print_notes(page, query);
}

static size_t lines_of(struct page page, struct query *query, const struct findings *findings,
                       const struct fullness *fullness)
{
    char *text = NULL;
    size_t length = 0, lines = 0;
    if (!(page.stream = open_memstream(&text, &length)))
        return 0;
    print_sections(&page, query, findings, fullness);
    fclose(page.stream);
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n';
    free(text);
    return lines;
}

static void print_summary(const struct page *page, struct query *query)
{
    const struct summary *summary = results_summary(query_results(query));
    const bool is_default = !summary->facts[FACT_ANALYSES][0] && !summary->facts[FACT_METRICS][0] &&
                            !summary->facts[FACT_EVENTS][0] && !summary->has_samples;
    const struct fullness *fullness = fullnesses;
    struct findings findings;
    findings_collect(query, &findings);
    while (is_default && fullness + 1 < fullnesses + COUNT_OF(fullnesses) &&
           lines_of(*page, query, &findings, fullness) > SCREEN_LINES)
        fullness++;
    print_sections(page, query, &findings, fullness);
    findings_clear(&findings);
}

static void print_launch_row(const struct page *page, struct query *query)
{
    static const char *const headline[] = {"CPI", "L2 Cache Miss Rate", "MPI Share",
                                           "Parallel Efficiency"};
    const struct results *results = query_results(query);
    const struct summary *summary = results_summary(results);
    print_fitted(page, summary->facts[FACT_LAUNCH], 13);
    print_fitted(page, summary->facts[FACT_PROGRAM], page->width - 69);
    fprintf(page->stream, " %6zu %8s", summary->member_count,
            figure_of(results_total(results, MEASURE_TIME), "s").text);
    for (size_t i = 0; i < COUNT_OF(headline); i++) {
        struct error ignored;
        const struct quantity metric =
            quantity_of_metric(metric_find(query_definitions(query), headline[i], &ignored));
        print_value(page, query, query_rows(query), &metric, i == 0 ? 7 : i == 1 ? 10 : 8);
    }
    fprintf(page->stream, "%s\n", results_are_partial(results) ? "partial" : "");
}

bool print_job_summaries(struct inputs *inputs, struct error *error)
{
    const struct page page = page_for(stdout);
    const struct query_request request = {.table = &table_of_regions};
    size_t real = 0, printed = 0;
    for (size_t launch = 0; launch < inputs->launch_count; launch++)
        real += !inputs->launches[launch].is_side_process;
    for (size_t pass = real > 1; pass < 2 && (pass == 0 || inputs->launch_count > 1); pass++) {
        if (pass == 1)
            printf("%s%-13s%-*s %6s %8s%6s %9s %7s %7s\n", printed ? "\n" : "", "launch",
                   (int)page.width - 69, "program", "ranks", "time", "CPI", "L2 miss", "MPI",
                   "effic.");
        for (size_t launch = 0; launch < inputs->launch_count; launch++) {
            if (pass == 0 && inputs->launches[launch].is_side_process)
                continue;
            struct results *results = results_open(inputs, launch, error);
            struct query *query = results ? query_open(results, &request, error) : NULL;
            if (query)
                (pass ? print_launch_row : print_summary)(&page, query);
            printed += query != NULL;
            query_close(query);
            results_close(results);
        }
    }
    print_legend(&page);
    return printed > 0;
}
