/* One line of a table. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_CELLS_H
#define INST_TOOLS_COMMANDS_IMPORT_CELLS_H

#include "support/text.h"

/* A space stands for any run of blanks. A delimiter inside quotes or perf's pmu/.../ is text.
 * Empty cells at the end are left out. */
void cells_split(const char *line, char delimiter, struct strings *cells);
/* Empty beyond the last. */
const char *cell_at(const struct strings *cells, size_t column);
bool is_totals_label(const char *cell);

#endif
