/* Numbers that a person reads at a glance. */
#ifndef INST_TOOLS_SUPPORT_FIGURE_H
#define INST_TOOLS_SUPPORT_FIGURE_H

#include "support/base.h"

struct figure {
    char text[48];
};

/* Three significant digits and the unit, if it is one that has a short form. */
struct figure figure_of(double number, const char *unit);
bool unit_is_share(const char *unit);

#endif
