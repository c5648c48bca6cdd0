/* CSV and JSON: the same rows, one value each. docs/reports.md describes the columns. */
#ifndef INST_TOOLS_VIEWS_RECORDS_H
#define INST_TOOLS_VIEWS_RECORDS_H

#include "tools/query/findings.h"
#include "tools/query/groups.h"

#include <jansson.h>
#include <stdio.h>

enum field {
    FIELD_LAUNCH,
    FIELD_NODE,
    FIELD_RANK,
    FIELD_THREAD,
    FIELD_PATH,
    FIELD_REGION,
    FIELD_SOURCE,
    FIELD_KIND,
    FIELD_NAME,
    FIELD_STAT,
    FIELD_VALUE,
    FIELD_UNIT,
    FIELD_QUALITY,
    FIELD_ISSUE,
    FIELD_NOTE,
    FIELD_COVERAGE,
    FIELD_ERROR,
    FIELD_SAMPLE_AFTER,
    FIELD_COUNT,
};

/* A field is text, or without text a number, or with NaN empty. */
struct record {
    const char *texts[FIELD_COUNT];
    double numbers[FIELD_COUNT];
};

struct record_writer {
    FILE *stream;
    bool is_json;
    size_t rows;
    json_t *launches;
};

void writer_begin(struct record_writer *writer, FILE *stream, bool is_json);
void writer_row(struct record_writer *writer, const struct record *record);
void writer_end(struct record_writer *writer);

void write_records(struct record_writer *writer, struct study *study, enum level level);
/* Each region's path, percent-encoded. */
void region_paths(const struct regions *regions, struct strings *paths);
/* A value's doubts and precision, in prose. The caller frees it. */
char *describe_value(const struct value *value, const char *unit);

/* The launch's facts, remarks and findings. */
json_t *launch_to_json(struct study *study);
json_t *json_text(const char *text);
json_t *json_figure(double number);

#endif
