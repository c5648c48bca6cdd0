/* Writes records as CSV or JSON, one at a time. docs/reports.md describes the fields. */
#ifndef INST_TOOLS_VIEWS_WRITER_H
#define INST_TOOLS_VIEWS_WRITER_H

#include "tools/views/csv.h"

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
    /* Only the views that have these write them. */
    FIELD_THREAD_NAME,
    FIELD_FILE,
    FIELD_START,
    FIELD_END,
    FIELD_FUNCTION,
    FIELD_SIZE,
    FIELD_PEER,
    FIELD_RUN,
    FIELD_COUNT,
};
#define WITH(field) (UINT32_C(1) << FIELD_##field)

/* A field is text, or without text a number, or with NaN empty. */
struct record {
    const char *texts[FIELD_COUNT];
    double numbers[FIELD_COUNT];
    bool has_same_head; /* as the record before: the fields ahead of FIELD_NAME */
};

struct record_writer {
    FILE *stream;
    bool is_json;
    uint32_t fields; /* a bit for each that is written */
    size_t rows;
    json_t *launches;
    json_t *comparison; /* what inst compare adds to JSON, or NULL; the writer takes it over */
    struct csv csv;
};

/* `more` adds optional fields: WITH(FILE), say. */
void writer_begin(struct record_writer *writer, FILE *stream, bool is_json, uint32_t more);
void writer_row(struct record_writer *writer, const struct record *record);
void writer_end(struct record_writer *writer);

/* Bytes that are not UTF-8 are escaped, and a number that is not finite becomes null. */
json_t *json_text(const char *text);
json_t *texts_to_json(const struct strings *texts);
json_t *json_figure(double number);

#endif
