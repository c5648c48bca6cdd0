/* The page's call stacks: the costliest frames as [caller, name], and their own CPU time. */
#ifndef INST_TOOLS_VIEWS_HTML_STACK_DATA_H
#define INST_TOOLS_VIEWS_HTML_STACK_DATA_H

#include "tools/views/html/sheet.h"

json_t *stacks_to_json(struct sheet *sheet);

#endif
