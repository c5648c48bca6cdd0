/* A launch's facts, remarks and findings, as JSON and the page have them. */
#ifndef INST_TOOLS_VIEWS_LAUNCH_JSON_H
#define INST_TOOLS_VIEWS_LAUNCH_JSON_H

#include "tools/query/query.h"

#include <jansson.h>

json_t *launch_to_json(struct query *query);

#endif
