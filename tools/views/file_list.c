#include "tools/views/file_list.h"

#include "tools/query/file_table.h"
#include "tools/query/remarks.h"
#include "tools/views/grid.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROWS = 25, CELL = 9, RANKS_CELL = 6 };

static const char *const headings[FILE_MEASURE_COUNT] = {"time", "calls", "read", "written"};

struct listing {
    const struct page *page;
    struct query *query;
    struct quantity columns[FILE_MEASURE_COUNT];
    size_t name_width;
    bool has_ranks;
};

/* --sort takes a heading, a measure or "name". */
static const struct quantity *order_of(const struct listing *listing)
{
    const char *sort = listing->page->listing.sort;
    for (size_t i = 0; sort && i < FILE_MEASURE_COUNT; i++)
        if (strcmp(sort, headings[i]) == 0 || strcmp(sort, file_measures[i]) == 0)
            return &listing->columns[i];
    if (sort && strcmp(sort, "name") == 0)
        return NULL;
    if (sort)
        print_wrapped(
            listing->page, 0, 0,
            "Sorted by time: for files, --sort takes time, calls, read, written or name.");
    return &listing->columns[0];
}

static void print_row(const struct listing *listing, size_t key)
{
    const struct page *page = listing->page;
    const struct query_row *row = &query_rows(listing->query)[key];
    const char *name = query_keys(listing->query)->items[key].name;
    char *label = must_format("%s%s", name, ends_with(name, "/") ? "*" : "");
    print_fitted(page, label, listing->name_width);
    free(label);
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++)
        print_value(page, listing->query, row, &listing->columns[i], CELL);
    if (listing->has_ranks && key)
        fprintf(page->stream, "%*.0f", RANKS_CELL,
                query_measure(listing->query, row, MEASURE_RANKS));
    fputc('\n', page->stream);
}

static void print_table(const struct listing *listing)
{
    const struct page *page = listing->page;
    const size_t count = query_keys(listing->query)->count - 1,
                 top = page->listing.top ? page->listing.top : DEFAULT_ROWS;
    size_t *keys = must_alloc(count, sizeof *keys);
    for (size_t i = 0; i < count; i++)
        keys[i] = i + 1;
    query_sort(listing->query, query_rows(listing->query), order_of(listing), keys, count);
    page_style(page, STYLE_FAINT);
    fprintf(page->stream, "%-*s", (int)listing->name_width, "file");
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++)
        fprintf(page->stream, "%*s ", CELL - 1, headings[i]);
    fputs(listing->has_ranks ? " ranks\n" : "\n", page->stream);
    page_style(page, STYLE_PLAIN);
    for (size_t i = 0; i < count && i < top; i++)
        print_row(listing, keys[i]);
    if (count > top)
        fprintf(page->stream, "and %zu more; see --top\n", count - top);
    if (count > 1)
        print_row(listing, 0);
    free(keys);
}

void print_files(const struct page *page, struct query *query)
{
    struct listing listing = {.page = page,
                              .query = query,
                              .has_ranks = results_total(query_results(query), MEASURE_RANKS) > 1};
    listing.name_width =
        page->width - (size_t)FILE_MEASURE_COUNT * CELL - (listing.has_ranks ? RANKS_CELL : 0);
    for (size_t i = 0; i < FILE_MEASURE_COUNT; i++) {
        const struct quantity *listed = query_find_quantity(query, file_measures[i]);
        listing.columns[i] =
            listed ? *listed
                   : (struct quantity){.name = file_measures[i], .measure = MEASURE_DECLARED};
    }
    print_heading(page, "Files");
    if (query_keys(query)->count > 1)
        print_table(&listing);
    else
        print_wrapped(page, 0, 0,
                      "inst saw no file I/O. Pipes, terminals, system folders and files that are "
                      "mapped to memory are left out.");
    struct strings remarks = {0};
    remarks_on_run(query, &remarks);
    if (remarks.count)
        print_heading(page, "Notes");
    for (size_t i = 0; i < remarks.count; i++)
        print_wrapped(page, 0, 2, "%s", remarks.items[i]);
    strings_clear(&remarks);
}
