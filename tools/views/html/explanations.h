/* What the page says of a value when it is pointed at. */
#ifndef INST_TOOLS_VIEWS_HTML_EXPLANATIONS_H
#define INST_TOOLS_VIEWS_HTML_EXPLANATIONS_H

#include "tools/query/query.h"

/* Its note and coverage, perhaps empty. The caller frees it. */
char *explain_value(struct query *query, const struct query_row *row,
                    const struct quantity *quantity, const struct value *value);

#endif
