/* From LIKWID's events and counters to the names that formulas use. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_LIKWID_NAMES_H
#define INST_TOOLS_COMMANDS_IMPORT_LIKWID_NAMES_H

#include "tools/commands/import/listing.h"

/* Whether the counter belongs to a socket, whose count stands under one of its threads. */
bool likwid_is_shared(const char *counter);
/* Whether the event is a reading, like a temperature, which cannot be added up. */
bool likwid_is_reading(const char *event);
/* Renames the entry's event, and sets its unit and device. */
void likwid_name_entry(struct entry *entry, const char *counter);
/* On AMD, ACTUAL_CPU_CLOCK has the kernel's cycles too, so it only stands for the cycles where
 * CPU_CLOCKS_UNHALTED is missing. */
void likwid_part_clocks(struct listing *listing);

#endif
