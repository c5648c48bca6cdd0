/* From perf's names, with their PMUs, terms and modifiers, to the names that formulas use. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_PERF_NAMES_H
#define INST_TOOLS_COMMANDS_IMPORT_PERF_NAMES_H

#include "tools/commands/import/listing.h"

/* Renames the entry's event, and sets its core type or device. */
void perf_name_entry(struct entry *entry);
/* Where an event was counted both in user mode and in all modes, ratios take the second kind. */
void perf_part_modes(struct listing *listing);
/* Gives perf's own name back to each event that formulas find under it too. */
void perf_restore_names(struct listing *listing);

#endif
