/* Tables of regions in text. */
#ifndef INST_TOOLS_VIEWS_GRID_H
#define INST_TOOLS_VIEWS_GRID_H

#include "tools/query/study.h"
#include "tools/views/format.h"

/* Rows borrow their tallies. */
struct grid {
    struct grid_row {
        struct row_ref ref;
        char *label;
        size_t depth;
    } * rows;
    size_t count;
    bool is_tree; /* a whole call tree, which also shows MPI's bytes */
};

/* Takes the label over. */
void grid_add_row(struct grid *grid, struct row_ref ref, char *label, size_t depth);
void grid_clear(struct grid *grid);
/* The region's name without parameter lists. The caller frees it. */
char *region_label(const struct summary *summary, size_t region);
/* Largest first; without a key, by name. */
void sort_regions(struct study *study, const struct tally *tallies, const struct quantity *key,
                  size_t *regions, size_t count);

/* A value in `width` columns, with a mark for an estimate, a doubt or an issue. */
void print_value(const struct page *page, struct study *study, const struct quantity *quantity,
                 size_t width);
void print_time_grid(const struct page *page, struct study *study, const struct grid *grid);
/* The metrics with this tag that have values, and with `events` the requested events, in up to
 * `most_tables` tables. */
void print_metric_grid(const struct page *page, struct study *study, const struct grid *grid,
                       uint32_t tag, bool events, size_t most_tables);
/* Whether a collapsed metric above this line of the view hides it. An issue opens a metric up. */
bool is_folded_away(struct study *study, size_t line);
/* Explains the marks that were printed since the last call. */
void print_legend(const struct page *page);

#endif
