/* A hybrid processor's core types differ in width and in what their events mean, and perf scales
 * each type's count up to the whole run. Their sum would be wrong, so only the busiest type's
 * counts get the bare names that formulas use. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_CORE_TYPES_H
#define INST_TOOLS_COMMANDS_IMPORT_CORE_TYPES_H

#include "tools/commands/import/listing.h"

/* Needs converted entries. */
void core_types_choose(struct listing *listing);

#endif
