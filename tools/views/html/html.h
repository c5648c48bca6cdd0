/* A launch as one web page that needs nothing else. The values are gathered as JSON and put into a
 * template, whose script draws them. */
#ifndef INST_TOOLS_VIEWS_HTML_HTML_H
#define INST_TOOLS_VIEWS_HTML_HTML_H

#include "tools/query/query.h"
#include "tools/views/format.h"

void write_html(const struct page *page, struct query *query);

#endif
