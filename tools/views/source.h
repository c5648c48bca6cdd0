/* A sampled function's lines or instructions, each with its values in the margin. */
#ifndef INST_TOOLS_VIEWS_SOURCE_H
#define INST_TOOLS_VIEWS_SOURCE_H

#include "tools/query/code_search.h"
#include "tools/views/format.h"

bool print_source(const struct page *page, struct results *results,
                  const struct query_request *request, const char *function, bool as_instructions,
                  struct error *error);

#endif
