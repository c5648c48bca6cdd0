/* From a journal to parts. Sealing, merging and reporting all come through here, so every run
 * exercises what recovers a killed one. */
#ifndef INST_PROFILE_RECOVER_H
#define INST_PROFILE_RECOVER_H

#include "profile/part.h"
#include "profile/symbols.h"

struct parts {
    struct part **items;
    size_t count;
};

bool parts_recover(struct parts *parts, const char *journal, struct symbols *symbols,
                   struct error *error);
void parts_clear(struct parts *parts);
/* Replaces the journal with HOST.h5, or with another name if that is taken. It may be repeated,
 * and does nothing if another process has got there first. */
bool journal_seal(const char *journal, struct error *error);

#endif
