/* The counters' part of a snapshot. */
#ifndef INST_SOURCES_COUNTERS_ROWS_H
#define INST_SOURCES_COUNTERS_ROWS_H

#include "sources/counters/state.h"

/* Opens the node-wide counters, if this process acts for its node. Returns the scratch per path. */
size_t counted_rows_start(void);
/* NaN unless this process counts it for its node. */
struct count_record node_wide_count(size_t event);
void counted_rows_amend(const struct lane *lane, const struct cell *cell, int64_t now,
                        struct row *row);
void counted_rows_emit_lane(const struct snapshot *snapshot, const struct lane *lane,
                            const struct row *rows);
void counted_rows_emit(const struct snapshot *snapshot);

#endif
