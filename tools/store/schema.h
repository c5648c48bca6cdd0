/* The fixed datasets of a result file: which field of which structure each name stands for.
 * Writing, reading, packing and freeing all go by these. docs/file-format.md describes them. */
#ifndef INST_TOOLS_STORE_SCHEMA_H
#define INST_TOOLS_STORE_SCHEMA_H

#include "tools/store/dataset.h"
#include "tools/store/part.h"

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

extern const struct dataset event_dataset, sampled_dataset, region_dataset, frame_dataset,
    process_dataset, row_dataset, site_dataset, sample_dataset, sample_total_dataset,
    declared_column_dataset, label_dataset;
/* Those of the stored summary. */
extern const struct dataset model_dataset, column_dataset, member_dataset, note_dataset,
    mark_dataset, node_dataset, site_sum_dataset;

#endif
