/* The page's time axis: the edges of the intervals, and series of short cells over them. */
#ifndef INST_TOOLS_VIEWS_HTML_AXIS_DATA_H
#define INST_TOOLS_VIEWS_HTML_AXIS_DATA_H

#include "tools/views/html/sheet.h"

json_t *axis_to_json(struct sheet *sheet);

#endif
