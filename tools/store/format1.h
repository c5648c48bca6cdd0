/* All that is known of format 1, which had no declared tables.
 *
 * It kept `bytes` in each row and the kernel's accounts in each process. Reading turns these into
 * the tables `mpi` and `usage`, so no other file tells the formats apart. New HDF5 files repeat
 * them in the old fields, for the programs that read those. */
#ifndef INST_TOOLS_STORE_FORMAT1_H
#define INST_TOOLS_STORE_FORMAT1_H

#include "format/reader.h"
#include "tools/store/dataset.h"
#include "tools/store/part.h"

/* Rewrites a snapshot of version 1 in the current one. The caller frees the result, which holds the
 * new items; it is NULL if the snapshot was current. */
char *format1_upgrade_snapshot(struct snapshot *snapshot);

/* The datasets `processes` and `rows`, with the old fields. `group` is the part's. */
bool format1_write_processes(hid_t group, const struct part *part);
bool format1_write_rows(hid_t group, const struct part *part);
/* With `makes_table`, the old fields become a table; otherwise they are dropped. */
bool format1_read_processes(hid_t group, struct part *part, bool makes_table);
/* The processes must have been read. */
bool format1_read_rows(hid_t group, struct part *part, bool makes_table);

#endif
