/* Recognizes a file's form, and hands its lines to that form's reader. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_FORMS_H
#define INST_TOOLS_COMMANDS_IMPORT_FORMS_H

#include "tools/commands/import/listing.h"

/* Cuts up the text. Errors start with the line number, or with a blank if there is none. */
bool forms_read(struct listing *listing, char *text, struct error *error);

#endif
