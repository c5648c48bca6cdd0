/* From a listing to the events, regions and rows of a part. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_ASSEMBLE_H
#define INST_TOOLS_COMMANDS_IMPORT_ASSEMBLE_H

#include "tools/commands/import/listing.h"
#include "tools/store/part.h"

/* The part must have its root region. `event_keys` gets the position of each event's key.
 * Errors start with the line number, or with a blank if there is none. */
bool assemble_part(struct part *part, struct dict *event_keys, struct listing *listing,
                   uint64_t identity, struct error *error);

#endif
