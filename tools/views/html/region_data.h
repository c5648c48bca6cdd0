/* The page's regions, their quantities, the metric tree and the findings. */
#ifndef INST_TOOLS_VIEWS_HTML_REGION_DATA_H
#define INST_TOOLS_VIEWS_HTML_REGION_DATA_H

#include "tools/views/html/sheet.h"

void add_region_data(struct sheet *sheet, json_t *data);
/* A quantity's name, unit and explanation. */
json_t *quantity_to_json(const struct query *query, const struct quantity *quantity);

#endif
