/* The tables of a result file; docs/file-format.md describes them. */
#ifndef INST_TOOLS_STORE_SCHEMA_H
#define INST_TOOLS_STORE_SCHEMA_H

#include "tools/store/table.h"

#define FORMAT_NAME "inst"
enum { FORMAT_VERSION = 1 };

extern const struct dataset event_table, sampled_table, region_table, process_table, row_table,
    site_table, sample_table, sample_total_table;
/* Those of the stored summary. */
extern const struct dataset model_table, column_table, member_table, note_table, mark_table,
    node_table;

#endif
