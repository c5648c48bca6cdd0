/* The fixed datasets of a result file: which field of which structure each name stands for.
 * Writing, reading, packing and freeing all go by these. docs/file-format.md describes them. */
#ifndef INST_TOOLS_STORE_SCHEMA_H
#define INST_TOOLS_STORE_SCHEMA_H

#include "tools/store/part.h"
#include "tools/store/table.h"

#define FORMAT_NAME "inst"
enum { FORMAT_VERSION = 2 };

/* The rows of `processes` and `rows` also have the fields of format 1; see format1.h. */
enum { USAGE_FIELDS = 6 };
struct stored_process {
    struct process process;
    double usage[USAGE_FIELDS];
};
struct stored_row {
    struct row row;
    double bytes;
};

extern const struct dataset event_table, sampled_table, region_table, process_table, row_table,
    site_table, sample_table, sample_total_table, declared_column_table;
/* Those of the stored summary. */
extern const struct dataset model_table, column_table, member_table, note_table, mark_table,
    node_table;

#endif
