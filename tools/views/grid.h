/* Tables of a query's rows in text: one of calls and times, and as many of metrics and events as
 * the page's width calls for. */
#ifndef INST_TOOLS_VIEWS_GRID_H
#define INST_TOOLS_VIEWS_GRID_H

#include "tools/query/query.h"
#include "tools/views/format.h"

struct grid {
    struct grid_line {
        const struct query_row *row;
        char *label;
        size_t depth;
    } * lines;
    size_t count;
    bool is_tree; /* a whole call tree, which also shows the measures that sources declare */
};

/* Borrows the row, and takes the label over. */
void grid_add_row(struct grid *grid, const struct query_row *row, char *label, size_t depth);
void grid_clear(struct grid *grid);
/* A copy of query_label(), which the caller frees. */
char *key_label(const struct query *query, size_t key);

/* A value in `width` columns, with a mark for an estimate, a doubt or an issue. */
void print_value(const struct page *page, struct query *query, const struct query_row *row,
                 const struct quantity *quantity, size_t width);
/* A number that is an estimate, in `width` columns. */
void print_estimate(const struct page *page, double number, const char *unit, size_t width);
void print_time_grid(const struct page *page, const struct query *query, const struct grid *grid);
/* The metrics with this tag that have values, and with `events` the requested events, in up to
 * `most_tables` tables. */
void print_metric_grid(const struct page *page, struct query *query, const struct grid *grid,
                       uint32_t tag, bool events, size_t most_tables);
/* Whether a collapsed metric above this line of the outline hides it. An issue opens a metric up.
 */
bool is_folded_away(const struct page *page, struct query *query, size_t line);
/* Explains the marks that were printed since the last call. */
void print_legend(const struct page *page);

#endif
