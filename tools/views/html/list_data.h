/* The page's sites, message sizes, files and peers. Each is {missing: why} if it cannot be had. */
#ifndef INST_TOOLS_VIEWS_HTML_LIST_DATA_H
#define INST_TOOLS_VIEWS_HTML_LIST_DATA_H

#include "tools/views/html/sheet.h"

void add_list_data(struct sheet *sheet, json_t *data);

#endif
