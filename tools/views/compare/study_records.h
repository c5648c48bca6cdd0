/* A study as CSV or JSON: each run's records as a report has them, and what comparing adds. */
#ifndef INST_TOOLS_VIEWS_COMPARE_STUDY_RECORDS_H
#define INST_TOOLS_VIEWS_COMPARE_STUDY_RECORDS_H

#include "tools/query/compare/study.h"
#include "tools/views/writer.h"

void study_records_begin(struct record_writer *writer, FILE *stream, bool is_json,
                         const struct study *study);
/* `query` is the run's own, opened anew. Fails if its regions are no longer the same. */
bool study_records_add(struct record_writer *writer, const struct study *study, size_t run,
                       struct query *query, struct error *error);

#endif
