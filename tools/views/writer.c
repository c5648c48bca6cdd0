#include "tools/views/writer.h"

#include "tools/views/format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const field_names[FIELD_COUNT] = {
    "launch", "node",     "rank",  "thread",       "path",        "region",  "source",
    "kind",   "name",     "stat",  "value",        "unit",        "quality", "issue",
    "note",   "coverage", "error", "sample_after", "thread_name", "file",    "start",
    "end",    "function", "size",  "peer",         "run"};

json_t *json_text(const char *text)
{
    char *valid = valid_utf8(text ? text : "");
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

json_t *texts_to_json(const struct strings *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_text(texts->items[i]));
    return array;
}

json_t *json_figure(double number)
{
    return !isfinite(number)  ? json_null()
           : is_whole(number) ? json_integer((json_int_t)number)
                              : json_real(number);
}

void writer_begin(struct record_writer *writer, FILE *stream, bool is_json, uint32_t more)
{
    *writer = (struct record_writer){
        stream, is_json,           (WITH(THREAD_NAME) - 1) | more, 0, is_json ? json_array() : NULL,
        NULL,   {.stream = stream}};
    if (is_json)
        fputs("{\"format\": \"inst-report\", \"version\": 1, \"rows\": [", stream);
    for (size_t i = 0; !is_json && i < FIELD_COUNT; i++)
        if (writer->fields >> i & 1)
            fprintf(stream, "%s%s", field_names[i], writer->fields >> i > 1 ? "," : "\r\n");
}

static void add_fields(struct csv *csv, uint32_t fields, const struct record *record)
{
    for (; fields; fields &= fields - 1) {
        const int32_t i = __builtin_ctz(fields);
        if (record->texts[i] ? !*record->texts[i] : isnan(record->numbers[i]))
            csv_add_cell(csv, 0);
        else if (record->texts[i])
            csv_add_text(csv, record->texts[i]);
        else
            csv_add_number(csv, record->numbers[i], i == FIELD_VALUE || i >= FIELD_START ? 12 : 6);
    }
}

static void write_csv(struct csv *csv, uint32_t fields, const struct record *record)
{
    const uint32_t head = WITH(NAME) - 1;
    if (record->has_same_head) {
        csv_repeat_head(csv);
    } else {
        add_fields(csv, head, record);
        csv_keep_head(csv);
    }
    add_fields(csv, fields & ~head, record);
    csv_end_line(csv);
}

void writer_row(struct record_writer *writer, const struct record *record)
{
    if (!writer->is_json) {
        write_csv(&writer->csv, writer->fields, record);
        return;
    }
    json_t *row = json_object();
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (writer->fields >> i & 1)
            json_object_set_new(row, field_names[i],
                                record->texts[i] ? json_text(record->texts[i])
                                                 : json_figure(record->numbers[i]));
    fputs(writer->rows++ ? ",\n" : "\n", writer->stream);
    json_dumpf(row, writer->stream, JSON_REAL_PRECISION(12));
    json_decref(row);
}

void writer_end(struct record_writer *writer)
{
    if (!writer->is_json) {
        csv_finish(&writer->csv);
        return;
    }
    fputs("\n], \"launches\": ", writer->stream);
    json_dumpf(writer->launches, writer->stream, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    if (writer->comparison) {
        fputs(", \"comparison\": ", writer->stream);
        json_dumpf(writer->comparison, writer->stream, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    }
    fputs("}\n", writer->stream);
    json_decref(writer->comparison);
    json_decref(writer->launches);
}
