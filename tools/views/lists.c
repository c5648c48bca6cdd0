#include "tools/views/lists.h"

#include "support/names.h"
#include "tools/query/remarks.h"
#include "tools/query/waiting.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROWS = 25, CELL = 9, MOST_COLUMNS = 5 };

struct list {
    const char *title, *noun, *total, *if_empty;
    char *(*label)(const struct query *query, size_t key);
    bool wraps; /* a long label gets a line of its own, and is not shortened */
    /* The first sorts. One that no row has is left out. */
    struct list_column {
        const char *heading, *measure;
    } columns[MOST_COLUMNS];
};

struct listing {
    const struct page *page;
    struct query *query;
    const struct list *list;
    const char *headings[MOST_COLUMNS];
    struct quantity columns[MOST_COLUMNS];
    size_t column_count, name_width;
};

/* --sort takes a heading, a measure or "name". */
static const struct quantity *order_of(const struct listing *listing)
{
    const char *sort = listing->page->listing.sort;
    struct text choices = {0};
    for (size_t i = 0; sort && i < listing->column_count; i++)
        if (names_match(sort, listing->headings[i]) || names_match(sort, listing->columns[i].name))
            return &listing->columns[i];
    if (sort && names_match(sort, "name"))
        return NULL;
    for (size_t i = 0; i < listing->column_count; i++)
        text_addf(&choices, "%s%s", i ? ", " : "", listing->headings[i]);
    if (sort)
        print_wrapped(listing->page, 0, 0, "Sorted by %s: for %ss, --sort takes %s or name.",
                      listing->headings[0], listing->list->noun, choices.data);
    free(choices.data);
    return &listing->columns[0];
}

static void print_row(const struct listing *listing, size_t key)
{
    const struct page *page = listing->page;
    const struct query_row *row = &query_rows(listing->query)[key];
    char *label =
        key ? listing->list->label(listing->query, key) : must_strdup(listing->list->total);
    print_row_label(page, label, listing->name_width, listing->list->wraps);
    free(label);
    for (size_t i = 0; i < listing->column_count; i++) {
        if (query_value(listing->query, row, &listing->columns[i]).quality != QUALITY_UNAVAILABLE)
            print_value(page, listing->query, row, &listing->columns[i], CELL);
        else
            fprintf(page->stream, "%*s ", CELL - 1, "-");
    }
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
    fprintf(page->stream, "%-*s", (int)listing->name_width, listing->list->noun);
    for (size_t i = 0; i < listing->column_count; i++)
        fprintf(page->stream, "%*s ", CELL - 1, listing->headings[i]);
    fputc('\n', page->stream);
    page_style(page, STYLE_PLAIN);
    for (size_t i = 0; i < count && i < top; i++)
        print_row(listing, keys[i]);
    if (count > top)
        fprintf(page->stream, "and %zu more; see --top\n", count - top);
    if (count > 1)
        print_row(listing, 0);
    free(keys);
}

static bool has_column(struct query *query, const struct quantity *quantity)
{
    if (quantity_is(quantity, MEASURE_RANKS))
        return results_total(query_results(query), MEASURE_RANKS) > 1;
    return query_value(query, query_rows(query), quantity).quality != QUALITY_UNAVAILABLE;
}

/* Takes over the remarks, which follow the table. */
static void print_list(const struct page *page, struct query *query, const struct list *list,
                       struct strings remarks)
{
    struct listing listing = {.page = page, .query = query, .list = list};
    for (size_t i = 0; i < MOST_COLUMNS && list->columns[i].heading; i++) {
        struct quantity *column = &listing.columns[listing.column_count];
        if (quantity_of_any_measure(results_summary(query_results(query)), list->columns[i].measure,
                                    column) &&
            has_column(query, column)) {
            /* A number without a unit is shown as a ratio is. */
            column->unit = quantity_is(column, MEASURE_RANKS) ? "ranks" : column->unit;
            listing.headings[listing.column_count++] = list->columns[i].heading;
        }
    }
    listing.name_width = page->width - listing.column_count * CELL;
    print_heading(page, list->title);
    if (query_keys(query)->count > 1 && listing.column_count)
        print_table(&listing);
    else
        print_wrapped(page, 0, 0, "%s", list->if_empty);
    for (size_t i = 0; i < remarks.count; i++)
        print_wrapped(page, 0, 2, "%s", remarks.items[i]);
    strings_clear(&remarks);
    remarks_on_run(query, &remarks);
    if (remarks.count)
        print_heading(page, "Notes");
    for (size_t i = 0; i < remarks.count; i++)
        print_wrapped(page, 0, 2, "%s", remarks.items[i]);
    strings_clear(&remarks);
}

static char *file_label(const struct query *query, size_t key)
{
    const char *name = query_keys(query)->items[key].name;
    return must_format("%s%s", name, ends_with(name, "/") ? "*" : "");
}

void print_files(const struct page *page, struct query *query)
{
    static const struct list files = {
        .title = "Files",
        .noun = "file",
        .total = "all files",
        .if_empty = "inst saw no file I/O. Pipes, terminals, system folders and files that are "
                    "mapped to memory are left out.",
        .label = file_label,
        .columns = {{"time", "io_time"},
                    {"calls", "io_calls"},
                    {"read", "read_bytes"},
                    {"written", "written_bytes"},
                    {"ranks", "ranks"}}};
    print_list(page, query, &files, (struct strings){0});
}

void print_sites(const struct page *page, struct query *query)
{
    static const struct list sites = {.title = "Sites, with times summed over ranks and threads",
                                      .noun = "site",
                                      .total = "all sites",
                                      .if_empty = "inst saw no MPI call and no OpenMP lock.",
                                      .label = key_label,
                                      .wraps = true,
                                      .columns = {{"time", "thread_time"},
                                                  {"waiting", "mpi_wait_time"},
                                                  {"calls", "calls"},
                                                  {"bytes", "bytes"}}};
    struct strings remarks = {0};
    remarks_on_late_ranks(results_summary(query_results(query)), &remarks);
    print_list(page, query, &sites, remarks);
}

char *size_label(const struct query *query, size_t key)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    const struct call_place *place = query_place(query, key).call;
    if (place->size < 2)
        return must_format("%s, %.0f B", place->call, place->size);
    const int power = ilogb(place->size);
    return must_format("%s, %d to under %d %s", place->call, 1 << power % 10, 2 << power % 10,
                       units[power / 10]);
}

void print_sizes(const struct page *page, struct query *query)
{
    static const struct list sizes = {
        .title = "Message sizes, with times summed over ranks",
        .noun = "size",
        .total = "all sizes",
        .if_empty = "inst saw no MPI call that moves bytes.",
        .label = size_label,
        .wraps = true,
        .columns = {{"time", "thread_time"}, {"calls", "calls"}, {"bytes", "bytes"}}};
    print_list(page, query, &sizes, (struct strings){0});
}

static char *pair_label(const struct query *query, size_t key)
{
    const struct call_place *place = query_place(query, key).call;
    return isnan(place->rank)   ? must_format("(other ranks) to rank %.0f", place->peer)
           : isnan(place->peer) ? must_format("rank %.0f to (other ranks)", place->rank)
                                : must_format("rank %.0f to %.0f", place->rank, place->peer);
}

void print_peers(const struct page *page, struct query *query)
{
    static const struct list peers = {
        .title = "Peers",
        .noun = "pair",
        .total = "all pairs",
        .if_empty = "inst saw no point-to-point or one-sided message. Collectives have no peers.",
        .label = pair_label,
        .columns = {{"bytes", "bytes"}, {"calls", "calls"}}};
    struct strings remarks = {0};
    remark_on_traffic(results_summary(query_results(query)), &remarks);
    print_list(page, query, &peers, remarks);
}
