/* A study as tables of short texts, which the terminal and the page both show. */
#ifndef INST_TOOLS_VIEWS_COMPARE_SHEETS_H
#define INST_TOOLS_VIEWS_COMPARE_SHEETS_H

#include "tools/query/compare/study.h"

struct sheet_row {
    char *name;
    size_t depth;
    size_t region; /* or NO_INDEX */
    bool is_named; /* by a conclusion */
    struct strings cells;
};

struct sheet {
    const char *title, *explanation;
    struct strings headings; /* the first is above the rows' names */
    struct sheet_row *rows;
    size_t row_count, left_out;
    bool has_trends; /* each row's region is to be drawn over the runs */
};

struct sheets {
    struct sheet *items;
    size_t count;
    char *legend; /* of the marks in the cells; it may be empty */
};

/* The regions are those of choose_regions(). */
struct sheets sheets_of(const struct study *study, size_t top, size_t usual);
void sheets_clear(struct sheets *sheets);
/* "4x2" for 4 ranks of 2 threads. The caller frees it. */
char *short_size(const struct compared_run *run);

#endif
