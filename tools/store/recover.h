/* From a journal to parts. Sealing, merging and reporting all come through here, so every run
 * exercises what recovers a killed one.
 *
 * Each process's newest snapshot goes to the part that has its facts, events and tables. Its paths
 * are named and become regions, and rows that end up in one region are added together. */
#ifndef INST_TOOLS_STORE_RECOVER_H
#define INST_TOOLS_STORE_RECOVER_H

#include "tools/store/part.h"
#include "tools/store/symbols.h"

struct parts {
    struct part **items;
    size_t count;
    char *loss; /* what of the journal could not be read, or NULL */
};

bool parts_recover(struct parts *parts, const char *journal, struct symbols *symbols,
                   struct error *error);
void parts_clear(struct parts *parts);
/* Replaces the journal with HOST.h5, or with another name if that is taken. It may be repeated,
 * and does nothing if another process has got there first. What of the journal could not be read is
 * recorded in the file, and added to `problems` unless that is NULL. */
bool journal_seal(const char *journal, struct strings *problems, struct error *error);

#endif
