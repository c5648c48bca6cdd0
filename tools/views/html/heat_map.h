/* The page's values by rank and thread, binned to stay small. */
#ifndef INST_TOOLS_VIEWS_HTML_HEAT_MAP_H
#define INST_TOOLS_VIEWS_HTML_HEAT_MAP_H

#include "tools/query/query.h"

#include <jansson.h>

json_t *heat_map_to_json(struct query *query, const struct index_set *regions,
                         const struct quantities *quantities);

#endif
