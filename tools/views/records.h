/* A query as records, one for each value, which CSV and JSON share. */
#ifndef INST_TOOLS_VIEWS_RECORDS_H
#define INST_TOOLS_VIEWS_RECORDS_H

#include "tools/query/query.h"
#include "tools/views/writer.h"

/* `regions` is the launch's query of regions, which may be `query` itself. */
void write_records(struct record_writer *writer, struct query *query, struct query *regions);
/* A value's doubts and precision, in prose. The caller frees it. */
char *describe_value(const struct value *value, const char *unit);

#endif
