/* Rows of totals, which would count everything twice. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_TOTALS_H
#define INST_TOOLS_COMMANDS_IMPORT_TOTALS_H

#include "tools/commands/import/listing.h"

/* Drops a region called "Total" or the like if it is the sum of the others. Needs converted
 * entries. */
void totals_drop(struct listing *listing);

#endif
