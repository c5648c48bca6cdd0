#include "tools/views/sampled.h"

#include "tools/query/remarks.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>

size_t *sampled_order(struct query *query, const char *sort, size_t *count)
{
    const struct quantity *named = sort ? query_find_quantity(query, sort) : NULL;
    *count = query_keys(query)->count - 1;
    size_t *keys = must_alloc(*count, sizeof *keys);
    for (size_t i = 0; i < *count; i++)
        keys[i] = i + 1;
    query_sort(query, query_rows(query), named ? named : query_first_event(query), keys, *count);
    return keys;
}

static void print_event_table(const struct page *page, struct query *query,
                              const struct quantity *event, const size_t *keys, size_t count)
{
    const struct query_row *rows = query_rows(query);
    const int name_width = (int)page->width - 44;
    const struct value all = query_value(query, &rows[0], event);
    print_heading(page, event->name);
    if (all.quality == QUALITY_UNAVAILABLE) {
        print_wrapped(page, 2, 2, "%s", all.note);
        return;
    }
    fprintf(page->stream, "%-*s %9s %6s %8s %9s %7s\n", name_width,
            kind_names[count ? query_keys(query)->items[keys[0]].kind : KIND_PROGRAM], "events",
            "share", "samples", "after", "error");
    for (size_t i = 0; i < count; i++) {
        const struct value value = query_value(query, &rows[keys[i]], event);
        const double samples = query_sampling(query, &rows[keys[i]], event).samples;
        char *label = key_label(query, keys[i]);
        print_fitted(page, label, (size_t)name_width);
        free(label);
        if (value.quality == QUALITY_UNAVAILABLE)
            fprintf(page->stream, " %.43s\n", value.note);
        else
            fprintf(page->stream, " %9s %6s %8s %9s %7s\n",
                    figure_of(value.number, event->unit).text,
                    figure_of(value.number / all.number, "fraction").text,
                    figure_of(samples, "samples").text,
                    figure_of(rint(value.number / samples), event->unit).text,
                    figure_of(value.error / value.number, "fraction").text);
    }
}

void print_samples(const struct page *page, struct query *query, size_t top, bool in_full)
{
    size_t count;
    size_t *keys = sampled_order(query, page->listing.sort, &count);
    const size_t shown = top && top < count ? top : count;
    const struct quantity *first = query_first_event(query);
    const struct quantities *quantities = query_quantities(query);
    for (const struct quantity *quantity = quantities->items;
         quantity < quantities->items + quantities->count; quantity++)
        if (quantity->event && quantity->event->columns.count &&
            (in_full || quantity == first || !first))
            print_event_table(page, query, quantity, keys, shown);
    if (shown < count && in_full)
        fprintf(page->stream, "and %zu more; see --top\n", count - shown);
    struct grid table = {0};
    for (size_t i = 0; i < shown; i++)
        grid_add_row(&table, &query_rows(query)[keys[i]], key_label(query, keys[i]), 0);
    print_metric_grid(page, query, &table, TAG_GRID, false, in_full ? SIZE_MAX : 1);
    grid_clear(&table);
    free(keys);
}

void print_coverage(const struct page *page, const struct query *query)
{
    struct strings remarks = {0};
    remarks_on_coverage(query, &remarks);
    for (size_t i = 0; i < remarks.count; i++) {
        fputs(i ? "" : "\n", page->stream);
        print_wrapped(page, 0, 2, "%s", remarks.items[i]);
    }
    strings_clear(&remarks);
}
