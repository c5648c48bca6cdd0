/* The places and figures that a finding's evidence may name, beyond its row's own values.
 * docs/definitions.md lists them. */
#ifndef INST_TOOLS_QUERY_CLUES_H
#define INST_TOOLS_QUERY_CLUES_H

#include "tools/query/query.h"

/* Adds what the clue of that name is for the key's row, or nothing if the run does not show it.
 * False if there is no such clue. */
bool clue_write(struct query *query, size_t key, const char *name, struct text *out);

#endif
