/* Sites: the places in the program from which calls are made. Each return address gets a number,
 * by which tables refer to it, and a name when the journal is sealed. Nothing here takes a lock. */
#ifndef INST_CORE_SITES_H
#define INST_CORE_SITES_H

#include "format/writer.h"

/* It stands for those past the limit, and for callers that are not known. */
enum { OTHER_SITES = 0 };

uint32_t site_number(const void *return_address);
void sites_put(struct journal_writer *writer);

#endif
