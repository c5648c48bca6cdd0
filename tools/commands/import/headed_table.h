/* A table whose header names the columns event and count, and perhaps others. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_HEADED_TABLE_H
#define INST_TOOLS_COMMANDS_IMPORT_HEADED_TABLE_H

#include "tools/commands/import/listing.h"

enum heading {
    HEADING_EVENT,
    HEADING_COUNT,
    HEADING_REGION,
    HEADING_RANK,
    HEADING_THREAD,
    HEADING_UNIT,
    HEADINGS
};

struct header {
    char delimiter; /* 0 until there is a header */
    size_t columns[HEADINGS], width;
};

/* Takes the line as the header, if it is one. */
bool header_read(struct header *header, const char *line, bool *is_header, struct error *error);
bool header_read_row(const struct header *header, struct listing *listing, const char *text,
                     struct error *error);

#endif
