/* Line plots as inline SVG, and text for a page. study_page.css has their colours. */
#ifndef INST_TOOLS_VIEWS_COMPARE_PLOT_H
#define INST_TOOLS_VIEWS_COMPARE_PLOT_H

#include "tools/query/compare/comparison.h"

#include <stdio.h>

enum { PLOT_COLOURS = 6, MOST_PLOT_LINES = PLOT_COLOURS + 1 };

/* Everything in a plot is borrowed. */
struct plot {
    const char *title, *unit, *axis; /* the last says what the places are */
    const struct strings *places;    /* their names, from left to right */
    const double *positions;         /* rising, by place; NULL for even steps */
    const bool *is_marked;           /* by place; or NULL */
    bool is_logarithmic, is_wide;
    struct plot_line {
        const char *name;
        const struct reading *readings; /* by place */
        bool is_guide;                  /* dashed and without points, as an ideal is */
    } lines[MOST_PLOT_LINES];
    size_t line_count;
};

/* A partial value is a hollow point off its line. A line without values is left out. */
void write_plot(FILE *stream, const struct plot *plot);
/* One small line without axes. `marked` may be NO_INDEX. */
void write_small_plot(FILE *stream, const struct reading *readings, size_t count, size_t marked);
/* Writes the tags as they are, and the text so that it stays text. */
void write_tagged(FILE *stream, const char *opening, const char *text, const char *closing);

#endif
