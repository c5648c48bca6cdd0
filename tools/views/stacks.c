#include "tools/views/stacks.h"

#include "tools/query/call_paths.h"
#include "tools/query/shares.h"
#include "tools/query/stack_functions.h"
#include "tools/support/function_names.h"
#include "tools/views/sampled.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIGURES_WIDTH = 26, DEEPEST_INDENT = 24, DEFAULT_FUNCTIONS = 25, NAMED_CALLERS = 3 };
#define LEAST_SHARE 0.005
#define LEAST_UNNAMED_SHARE 0.2
#define LEAST_SECONDS 0.05
#define ARROW " > "

struct tree {
    const struct page *page;
    struct query *query;
    const struct quantity *event;
    double all, least;
};

static double total_of(const struct tree *tree, size_t key)
{
    return query_value(tree->query, &query_rows(tree->query)[key], tree->event).number;
}

static void print_columns(const struct tree *tree, const char *first, const char *second)
{
    print_heading(tree->page, strcmp(tree->event->unit, "ns") ? tree->event->name : "CPU Time");
    page_style(tree->page, STYLE_FAINT);
    fprintf(tree->page->stream, "%9s %6s %7s  function\n", first, "share", second);
    page_style(tree->page, STYLE_PLAIN);
}

static void print_line(const struct tree *tree, double first, double second, size_t indent,
                       const char *label)
{
    const struct page *page = tree->page;
    char *fitted = fitted_text(label, page->width - FIGURES_WIDTH - indent);
    fprintf(page->stream, "%9s %6s %7s  %*s%s\n", figure_of(first, tree->event->unit).text,
            figure_of(first / tree->all, "fraction").text,
            second > 0 ? figure_of(second / tree->all, "fraction").text : "-", (int)indent, "",
            fitted);
    free(fitted);
}

static void print_subtree(const struct tree *tree, size_t key, size_t depth)
{
    struct query *query = tree->query;
    print_line(tree, total_of(tree, key), stack_self(query, key, tree->event),
               depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT, query_label(query, key));
    const struct index_set *children = query_children(query, key);
    size_t *order = must_alloc(children->count, sizeof *order), count = 0;
    for (size_t i = 0; i < children->count; i++)
        if (total_of(tree, children->items[i]) >= tree->least)
            order[count++] = children->items[i];
    const char *sort = tree->page->listing.sort;
    query_sort(query, query_rows(query), sort && strcmp(sort, "name") == 0 ? NULL : tree->event,
               order, count);
    for (size_t i = 0; i < count; i++)
        print_subtree(tree, order[i], depth + 1);
    free(order);
}

/* The least total that --top lets through. */
static double least_shown(const struct tree *tree)
{
    const size_t top = tree->page->listing.top, count = query_keys(tree->query)->count;
    if (!top)
        return LEAST_SHARE * tree->all;
    size_t *order = must_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    query_sort(tree->query, query_rows(tree->query), tree->event, order, count);
    const double least = total_of(tree, order[top < count ? top : count - 1]);
    free(order);
    return fmax(least, 1);
}

void print_stacks(const struct page *page, struct query *query)
{
    const struct quantities *quantities = query_quantities(query);
    for (const struct quantity *event = quantities->items;
         event < quantities->items + quantities->count; event++) {
        if (!event->event)
            continue;
        const struct value all = query_value(query, query_rows(query), event);
        struct tree tree = {page, query, event, all.number, 0};
        if (!(all.number > 0)) {
            print_heading(page, event->name);
            print_wrapped(page, 2, 2, "%s", all.note ? all.note : "no samples");
            continue;
        }
        tree.least = least_shown(&tree);
        print_columns(&tree, "total", "self");
        print_subtree(&tree, 0, 0);
    }
    if (!page->listing.top)
        fputs("Paths under 0.5% are left out; see --top.\n", page->stream);
    print_coverage(page, query);
}

static void print_callers(const struct tree *tree, const struct stack_function *function)
{
    struct text line = {0};
    for (size_t i = 0; i < function->caller_count && i < NAMED_CALLERS; i++)
        text_addf(&line, "%s%s %s", i ? ", " : "from ",
                  query_label(tree->query, function->callers[i].key),
                  figure_of(function->callers[i].total / function->total, "fraction").text);
    if (function->caller_count > NAMED_CALLERS)
        text_addf(&line, " and %zu more", function->caller_count - NAMED_CALLERS);
    page_style(tree->page, STYLE_FAINT);
    if (line.length)
        print_wrapped(tree->page, FIGURES_WIDTH + 2, FIGURES_WIDTH + 4, "%s", line.data);
    page_style(tree->page, STYLE_PLAIN);
    free(line.data);
}

void print_functions(const struct page *page, struct query *query)
{
    struct tree tree = {page, query, query_first_event(query), 0, 0};
    if (!tree.event || !((tree.all = total_of(&tree, 0)) > 0))
        return;
    const char *sort = page->listing.sort;
    struct stack_functions functions =
        stack_functions_of(query, tree.event, sort && strcmp(sort, "total") == 0);
    const size_t top = page->listing.top ? page->listing.top : DEFAULT_FUNCTIONS;
    print_columns(&tree, "self", "total");
    for (size_t i = 0; i < functions.count && i < top; i++) {
        const struct stack_function *function = &functions.items[i];
        print_line(&tree, function->self, function->total, 0, query_label(query, function->key));
        print_callers(&tree, function);
    }
    if (functions.count > top)
        fprintf(page->stream, "and %zu more; see --top\n", functions.count - top);
    stack_functions_clear(&functions);
}

static void print_folded_path(const struct page *page, const struct regions *keys, size_t key)
{
    char *name = printable(keys->items[key].name);
    for (char *at = name; (at = strchr(at, ';'));)
        *at = ':';
    if (key)
        print_folded_path(page, keys, (size_t)keys->items[key].parent);
    fprintf(page->stream, "%s%s", key ? ";" : "", name);
    free(name);
}

void print_folded(const struct page *page, struct query *query)
{
    const struct quantity *event = query_first_event(query);
    for (size_t key = 0; event && key < query_keys(query)->count; key++) {
        const double self =
            rint(stack_self(query, key, event) / (strcmp(event->unit, "ns") ? 1 : 1e3));
        if (self > 0) {
            print_folded_path(page, query_keys(query), key);
            fprintf(page->stream, " %.0f\n", self);
        }
    }
}

/* As many of the innermost functions as fit. */
static char *path_label(const struct regions *frames, char *const *labels, size_t frame,
                        size_t width)
{
    char *label = fitted_text(labels[frame], width);
    for (int32_t caller = frames->items[frame].parent; caller > 0;
         caller = frames->items[caller].parent) {
        char *name = printable(labels[caller]), *longer = must_format("%s" ARROW "%s", name, label);
        const bool fits = display_width(longer) <= width;
        free(name);
        free(fits ? label : longer);
        if (!fits)
            break;
        label = longer;
    }
    return label;
}

/* Parallel regions and MPI calls say for themselves where their time went. */
static bool needs_call_paths(const struct query *query)
{
    return query_measure(query, query_rows(query), MEASURE_TIME) > LEAST_SECONDS &&
           share_outside_parallel_regions(query) > LEAST_UNNAMED_SHARE;
}

void print_call_paths(const struct page *page, const struct query *query, size_t most)
{
    const struct summary *summary = results_summary(query_results(query));
    if (!needs_call_paths(query))
        return;
    const struct regions *frames = &summary->stacks.frames;
    const struct call_paths paths = call_paths_find(&summary->stacks);
    if (!paths.count)
        return;
    const char **names = must_alloc(frames->count, sizeof *names);
    for (size_t i = 0; i < paths.count && i < most; i++)
        for (size_t frame = paths.items[i].frame; frame;
             frame = (size_t)frames->items[frame].parent)
            names[frame] = frames->items[frame].name;
    char **labels = short_names(names, frames->count);
    char *heading = must_format("Costliest call paths, of %s on a CPU (%s truncated)",
                                figure_of(paths.time, "s").text,
                                figure_of(paths.truncated / paths.time, "fraction").text);
    print_heading(page, heading);
    for (size_t i = 0; i < paths.count && i < most; i++) {
        char *label = path_label(frames, labels, paths.items[i].frame, page->width - 7);
        fprintf(page->stream, "%6s %s\n",
                figure_of(paths.items[i].time / paths.time, "fraction").text, label);
        free(label);
    }
    for (size_t i = 0; i < frames->count; i++)
        free(labels[i]);
    free(labels);
    free(names);
    free(heading);
    free(paths.items);
}
