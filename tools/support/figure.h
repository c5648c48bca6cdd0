/* Numbers that a person reads at a glance.
 *
 * How a unit's numbers are written is data: its scale, and the table of decimals. figure_of() only
 * looks them up, and so does the page's script, which is handed the same tables. */
#ifndef INST_TOOLS_SUPPORT_FIGURE_H
#define INST_TOOLS_SUPPORT_FIGURE_H

#include "support/base.h"

struct figure {
    char text[48];
};

/* Three significant digits and the unit, if it is one that has a short form. */
struct figure figure_of(double number, const char *unit);
bool unit_is_share(const char *unit);

enum { MOST_FIGURE_STEPS = 12, FIGURE_DECIMALS = 7 };

/* A number is multiplied by the factor, and takes the first step whose `from` it reaches. */
struct figure_scale {
    double factor;
    size_t step_count;
    struct figure_step {
        double from, size;
        int32_t least_decimals, most_decimals;
        bool keeps_whole; /* a whole number gets no decimals */
        bool has_exponent;
        char symbol[8];
    } steps[MOST_FIGURE_STEPS];
};

struct figure_scale figure_scale_of(const char *unit);
/* By number of decimals: the least number that has three significant digits with so few. */
extern const double figure_decimals_from[FIGURE_DECIMALS];

#endif
