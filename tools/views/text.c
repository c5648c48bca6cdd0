/* What inst report prints as text. */
#include "tools/views/text.h"

#include "support/names.h"
#include "tools/views/grid.h"

#include <stdlib.h>
#include <string.h>

struct printer {
    const struct page *page;
    struct study *study;
    struct index_set *children;
    bool *wanted;
    struct quantity key;
    bool by_name;
};

static void sort(const struct printer *printer, const struct tally *tallies, size_t *regions,
                 size_t count)
{
    sort_regions(printer->study, tallies, printer->by_name ? NULL : &printer->key, regions, count);
}

/* The regions that the filter and --top leave, and their ancestors. */
static bool *shown_regions(const struct printer *printer, const struct group *group)
{
    const struct regions *regions = &printer->study->summary->regions;
    const size_t top = printer->study->options->top;
    bool *shown = must_alloc(regions->count, sizeof *shown);
    size_t *order = must_alloc(regions->count, sizeof *order), count = 0;
    for (size_t region = 1; region < regions->count; region++)
        if (printer->wanted[region] && !tally_is_empty(&group->tallies[region]))
            order[count++] = region;
    if (top)
        sort(printer, group->tallies, order, count);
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
    const struct index_set *children = &printer->children[region];
    char *label = region_label(printer->study->summary, region);
    if (group->thread >= 0 && group->tallies[region].marks.open_threads) {
        char *marked = must_format("%s <- was here", label);
        free(label);
        label = marked;
    }
    grid_add_row(grid, (struct row_ref){&group->tallies[region], region, group->nodes}, label,
                 depth);
    if (children->count)
        sort(printer, group->tallies, children->items, children->count);
    for (size_t i = 0; i < children->count; i++)
        if (shown[children->items[i]])
            add_subtree(printer, group, shown, children->items[i], depth + 1, grid);
}

static void print_group(void *context, const struct group *group)
{
    const struct printer *printer = context;
    char *heading =
        group->thread >= 0 ? must_format("Rank %lld, thread %lld, on %s", (long long)group->rank,
                                         (long long)group->thread, group->node)
        : group->rank >= 0 ? must_format("Rank %lld, on %s", (long long)group->rank, group->node)
        : group->node      ? must_format("Node %s", group->node)
                           : must_strdup("Call tree");
    bool *shown = shown_regions(printer, group);
    struct grid grid = {.is_tree = true};
    if (!tally_is_empty(&group->tallies[0]))
        add_subtree(printer, group, shown, group_root(group, &printer->study->summary->regions), 0,
                    &grid);
    const bool repeats_whole_run = !group->node && grid.count == 1;
    if (!repeats_whole_run || group->tallies[0].measures[MEASURE_TIME] >= 0)
        print_heading(printer->page, heading);
    print_time_grid(printer->page, printer->study, &grid);
    if (!repeats_whole_run)
        print_metric_grid(printer->page, printer->study, &grid, TAG_GRID, true, SIZE_MAX);
    grid_clear(&grid);
    free(shown);
    free(heading);
}

static bool choose_key(struct printer *printer, struct error *error)
{
    const char *name = printer->study->options->sort ? printer->study->options->sort : "time";
    const struct quantity *key = study_find_quantity(printer->study, name);
    printer->by_name = strcmp(name, "name") == 0;
    printer->key = key ? *key : (struct quantity){.measure = MEASURE_SELF_TIME};
    if (key || is_one_of(name, "name self") ||
        (printer->key.metric = metric_find(printer->study->definitions, name, error)))
        return true;
    return fail(error, "--sort takes time, self, calls, name, an event of the run or a metric: %s",
                error->text);
}

bool print_report(const struct page *page, struct study *study, enum level level,
                  struct error *error)
{
    const struct regions *regions = &study->summary->regions;
    struct printer printer = {.page = page, .study = study};
    if (!choose_key(&printer, error))
        return false;
    printer.children = children_of(regions);
    printer.wanted = regions_matching(regions, study->options->region);
    print_header(page, study);
    if (level == BY_REGION)
        print_findings(page, study, SIZE_MAX);
    study_groups(study, level, false, print_group, &printer);
    if (!memchr(printer.wanted, true, regions->count))
        print_wrapped(page, 0, 2, "No region matches '%s'.", study->options->region);
    if (level == BY_REGION)
        print_metric_tree(page, study);
    print_notes(page, study);
    children_free(printer.children, regions->count);
    free(printer.wanted);
    return true;
}
