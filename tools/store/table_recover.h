/* Reads the tables that a snapshot declares into a part. The declarations come first, since they
 * help to choose the part. The rows follow once the process's paths have become regions. */
#ifndef INST_TOOLS_STORE_TABLE_RECOVER_H
#define INST_TOOLS_STORE_TABLE_RECOVER_H

#include "format/reader.h"
#include "tools/store/naming.h"

/* Adds the tables, without rows and in order of name, to a part that has none. */
void tables_recover_declarations(struct part *part, const struct snapshot *snapshot);
/* Adds the rows of the part's last process, unsorted. An unsound table is named in its notes. */
void tables_recover_rows(struct naming *naming, const struct snapshot *snapshot);

#endif
