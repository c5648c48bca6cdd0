/* The tables of likwid-perfctr and likwid-mpirun, as text or CSV. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_LIKWID_TABLES_H
#define INST_TOOLS_COMMANDS_IMPORT_LIKWID_TABLES_H

#include "tools/commands/import/listing.h"

/* Whether the line heads a table of counts. */
bool likwid_is_header(const char *text);
/* On failure, the listing's line is the one at fault. */
bool likwid_read(struct listing *listing, char *const *lines, size_t count, struct error *error);

#endif
