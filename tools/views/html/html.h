/* A launch as one web page that needs nothing else. */
#ifndef INST_TOOLS_VIEWS_HTML_HTML_H
#define INST_TOOLS_VIEWS_HTML_HTML_H

#include "tools/views/records.h"

void write_html(FILE *stream, struct study *study);
/* Values by rank and thread for these regions and quantities, binned to stay small. */
json_t *heat_map_to_json(struct study *study, const struct index_set *regions,
                         const struct index_set *quantities);

#endif
