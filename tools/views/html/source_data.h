/* The page's sampled lines, by function, and the source text around those of the hot functions. */
#ifndef INST_TOOLS_VIEWS_HTML_SOURCE_DATA_H
#define INST_TOOLS_VIEWS_HTML_SOURCE_DATA_H

#include "tools/views/html/sheet.h"

/* `sort` may name the event; else it is the first that was sampled. */
json_t *source_to_json(struct sheet *sheet, const char *sort, bool with_text);

#endif
