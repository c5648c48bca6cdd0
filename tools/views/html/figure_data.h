/* The tables of tools/support/figure.h, from which the page writes its numbers. */
#ifndef INST_TOOLS_VIEWS_HTML_FIGURE_DATA_H
#define INST_TOOLS_VIEWS_HTML_FIGURE_DATA_H

#include <jansson.h>

/* With a scale for each `unit` within `data`, and for those that the page's own sums have. */
json_t *figures_to_json(json_t *data);

#endif
