/* EVENT count [more columns], with blanks or one of , ; : = | between the two. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_BARE_LIST_H
#define INST_TOOLS_COMMANDS_IMPORT_BARE_LIST_H

#include "tools/commands/import/listing.h"

bool bare_list_read(struct listing *listing, const char *text, struct error *error);

#endif
