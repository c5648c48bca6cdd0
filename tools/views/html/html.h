/* A launch as one web page that needs nothing else. The values are gathered as JSON and put into a
 * template, whose scripts draw them. */
#ifndef INST_TOOLS_VIEWS_HTML_HTML_H
#define INST_TOOLS_VIEWS_HTML_HTML_H

#include "tools/query/query.h"
#include "tools/views/format.h"

/* `with_source` embeds the text around hot functions' sampled lines. */
void write_html(const struct page *page, struct query *query, bool with_source);

#endif
