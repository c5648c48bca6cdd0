/* A query as records, one for each value, which CSV and JSON share. */
#ifndef INST_TOOLS_VIEWS_RECORDS_H
#define INST_TOOLS_VIEWS_RECORDS_H

#include "tools/query/query.h"
#include "tools/views/writer.h"

/* `regions` is the launch's query of regions, which may be `query` itself. */
void write_records(struct record_writer *writer, struct query *query, struct query *regions);

/* One run among those of a comparison. */
enum { MOST_ADDED_VALUES = 16 };
struct added_value {
    struct quantity quantity;
    struct value value;
};
struct run_records {
    const char *name;
    /* Optional: gives a region's values that the query lacks, and returns their number. */
    size_t (*add)(void *context, size_t key, struct added_value values[MOST_ADDED_VALUES]);
    void *context;
};
void write_run_records(struct record_writer *writer, struct query *regions,
                       const struct run_records *run);

#endif
