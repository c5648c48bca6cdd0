#include "tools/views/text.h"

#include "tools/query/groups.h"
#include "tools/query/split.h"
#include "tools/views/grid.h"
#include "tools/views/mpi_section.h"
#include "tools/views/resources.h"
#include "tools/views/sections.h"
#include "tools/views/sparklines.h"
#include "tools/views/stacks.h"

#include <stdlib.h>
#include <string.h>

enum { LISTED_SITES = 8, LISTED_PATHS = 8 };

struct printer {
    const struct page *page;
    struct query *query;
    struct quantity order;
    bool by_name;
};

static void sort(const struct printer *printer, const struct group *group, size_t *keys,
                 size_t count)
{
    query_sort(printer->query, group->rows, printer->by_name ? NULL : &printer->order, keys, count);
}

/* The regions that the filter and --top leave, and their ancestors. */
static bool *shown_regions(const struct printer *printer, const struct group *group)
{
    const struct regions *regions = query_keys(printer->query);
    const size_t top = printer->page->listing.top;
    bool *shown = must_alloc(regions->count, sizeof *shown);
    size_t *order = must_alloc(regions->count, sizeof *order), count = 0;
    for (size_t region = 1; region < regions->count; region++)
        if (query_wants(printer->query, region) && !group->rows[region].is_empty)
            order[count++] = region;
    if (top)
        sort(printer, group, order, count);
    for (size_t i = 0; i < count && (!top || i < top); i++)
        for (int32_t region = (int32_t)order[i]; region >= 0 && !shown[region];
             region = regions->items[region].parent)
            shown[region] = true;
    free(order);
    return shown;
}

static void add_subtree(const struct printer *printer, const struct group *group, const bool *shown,
                        size_t region, size_t depth, struct grid *grid)
{
    char *label = key_label(printer->query, region);
    if (group->thread >= 0 && query_marks(printer->query, &group->rows[region]).open_threads) {
        char *marked = must_format("%s <- was here", label);
        free(label);
        label = marked;
    }
    grid_add_row(grid, &group->rows[region], label, depth);
    const struct index_set *children = query_children(printer->query, region);
    size_t *order = must_alloc(children->count, sizeof *order), count = 0;
    for (size_t i = 0; i < children->count; i++)
        if (shown[children->items[i]])
            order[count++] = children->items[i];
    sort(printer, group, order, count);
    for (size_t i = 0; i < count; i++)
        add_subtree(printer, group, shown, order[i], depth + 1, grid);
    free(order);
}

static char *thread_heading(struct query *query, const struct group *group)
{
    const double started = declared_number(query, &group->rows[0], "started_threads");
    struct text heading = {0};
    text_addf(&heading, "Rank %lld, thread %lld, on %s", (long long)group->rank,
              (long long)group->thread, group->node);
    if (group->thread_name)
        text_addf(&heading, ": %s", group->thread_name);
    if (started > 1)
        text_addf(&heading, " (%.0f threads in turn)", started);
    if (query_marks(query, &group->rows[0]).flags & ROW_IDLE_THREAD)
        text_add(&heading, " (idle)");
    return text_take(&heading);
}

static void print_group(void *context, const struct group *group)
{
    const struct printer *printer = context;
    char *heading = group->thread >= 0 ? thread_heading(printer->query, group)
                    : group->rank >= 0
                        ? must_format("Rank %lld, on %s", (long long)group->rank, group->node)
                    : group->node ? must_format("Node %s", group->node)
                                  : must_strdup("Call tree");
    bool *shown = shown_regions(printer, group);
    struct grid grid = {.is_tree = true};
    if (!group->rows[0].is_empty)
        add_subtree(printer, group, shown, group_root(group, query_keys(printer->query)), 0, &grid);
    const bool repeats_whole_run = !group->node && grid.count == 1;
    if (!repeats_whole_run || query_measure(printer->query, &group->rows[0], MEASURE_TIME) >= 0)
        print_heading(printer->page, heading);
    if (group->node)
        print_resources_briefly(printer->page, printer->query, &group->rows[0]);
    print_time_grid(printer->page, printer->query, &grid);
    if (!repeats_whole_run)
        print_metric_grid(printer->page, printer->query, &grid, TAG_GRID, true, SIZE_MAX);
    grid_clear(&grid);
    free(shown);
    free(heading);
}

static bool choose_order(struct printer *printer, struct error *error)
{
    const char *name = printer->page->listing.sort ? printer->page->listing.sort : "time";
    const struct quantity *listed = query_find_quantity(printer->query, name);
    printer->by_name = strcmp(name, "name") == 0;
    printer->order = listed ? *listed : quantity_of_measure(MEASURE_SELF_TIME);
    if (listed || is_one_of(name, "name self"))
        return true;
    const struct metric *metric = metric_find(query_definitions(printer->query), name, error);
    if (metric)
        printer->order = quantity_of_metric(metric);
    return metric ||
           fail(error, "--sort takes time, self, calls, name, an event of the run or a metric: %s",
                error->text);
}

bool print_report(const struct page *page, struct query *query, struct error *error)
{
    const bool is_of_job = query_request(query)->group_by == GROUP_BY_JOB;
    struct printer printer = {.page = page, .query = query};
    if (!choose_order(&printer, error))
        return false;
    print_header(page, query_results(query));
    if (is_of_job) {
        print_resources(page, query);
        struct findings findings;
        findings_collect(query, &findings);
        print_findings(page, query, &findings, SIZE_MAX);
        findings_clear(&findings);
        print_course(page, query);
        print_call_paths(page, query, LISTED_PATHS);
    }
    groups_visit(query, false, print_group, &printer);
    if (is_of_job) {
        print_mpi_section(page, query, LISTED_SITES, 0);
        print_metric_tree(page, query);
    }
    print_notes(page, query);
    return true;
}
