#include "tools/views/format.h"
#include "tools/views/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const field_names[FIELD_COUNT] = {
    "launch", "node",  "rank", "thread",  "path",  "region", "source",   "kind",  "name",
    "stat",   "value", "unit", "quality", "issue", "note",   "coverage", "error", "sample_after"};

json_t *json_text(const char *text)
{
    char *valid = valid_utf8(text ? text : "");
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

static bool is_whole(double number)
{
    return number == rint(number) && fabs(number) < 1e18;
}

json_t *json_figure(double number)
{
    return !isfinite(number)  ? json_null()
           : is_whole(number) ? json_integer((json_int_t)number)
                              : json_real(number);
}

void writer_begin(struct record_writer *writer, FILE *stream, bool is_json)
{
    *writer = (struct record_writer){stream, is_json, 0, is_json ? json_array() : NULL};
    if (is_json)
        fputs("{\"format\": \"inst-report\", \"version\": 1, \"rows\": [", stream);
    for (size_t i = 0; !is_json && i < FIELD_COUNT; i++)
        fprintf(stream, "%s%s", field_names[i], i + 1 < FIELD_COUNT ? "," : "\r\n");
}

static void write_csv_text(FILE *stream, const char *text)
{
    char *valid = valid_utf8(text);
    const bool is_quoted = strpbrk(valid, ",;\"\r\n\t") != NULL;
    const char first = valid[strspn(valid, " ")];
    fputs(is_quoted ? "\"" : "", stream);
    /* A spreadsheet would run this as a formula. */
    if (first && strchr("=+-@\t\r", first))
        fputc('\'', stream);
    for (const char *at = valid; *at; at++) {
        if (*at == '"')
            fputc('"', stream);
        fputc_unlocked(*at, stream);
    }
    fputs(is_quoted ? "\"" : "", stream);
    free(valid);
}

static void write_csv(FILE *stream, const struct record *record)
{
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (record->texts[i])
            write_csv_text(stream, record->texts[i]);
        else if (isfinite(record->numbers[i]))
            fprintf(stream,
                    is_whole(record->numbers[i]) ? "%.0f"
                    : i == FIELD_VALUE           ? "%.12g"
                                                 : "%.6g",
                    record->numbers[i] + 0.0);
        fputs(i + 1 < FIELD_COUNT ? "," : "\r\n", stream);
    }
}

void writer_row(struct record_writer *writer, const struct record *record)
{
    if (!writer->is_json) {
        write_csv(writer->stream, record);
        return;
    }
    json_t *row = json_object();
    for (size_t i = 0; i < FIELD_COUNT; i++)
        json_object_set_new(row, field_names[i],
                            record->texts[i] ? json_text(record->texts[i])
                                             : json_figure(record->numbers[i]));
    fputs(writer->rows++ ? ",\n" : "\n", writer->stream);
    json_dumpf(row, writer->stream, JSON_REAL_PRECISION(12));
    json_decref(row);
}

void writer_end(struct record_writer *writer)
{
    if (!writer->is_json)
        return;
    fputs("\n], \"launches\": ", writer->stream);
    json_dumpf(writer->launches, writer->stream, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputs("}\n", writer->stream);
    json_decref(writer->launches);
}

static json_t *texts_to_json(const struct strings *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, json_text(texts->items[i]));
    return array;
}

static json_t *findings_to_json(struct study *study)
{
    struct findings findings;
    struct strings paths = {0};
    json_t *array = json_array();
    findings_collect(study, &findings);
    region_paths(&study->summary->regions, &paths);
    for (const struct finding *finding = findings.items; finding < findings.items + findings.count;
         finding++) {
        const struct region *region = &study->summary->regions.items[finding->region];
        json_array_append_new(
            array,
            json_pack("{so so so so so so so so so}", "name",
                      json_text(finding->metric->naming.name), "path",
                      json_text(paths.items[finding->region]), "region", json_text(region->name),
                      "source", json_text(region->source), "value",
                      json_figure(finding->value.number), "unit", json_text(finding->metric->unit),
                      "stake", json_figure(finding->stake), "evidence",
                      json_text(finding->evidence), "advice", json_text(finding->metric->advice)));
    }
    strings_clear(&paths);
    findings_clear(&findings);
    return array;
}

json_t *launch_to_json(struct study *study)
{
    static const enum fact shown[] = {FACT_LAUNCH, FACT_PROGRAM, FACT_COMMAND,
                                      FACT_JOB,    FACT_ORIGIN,  FACT_METHOD};
    const struct summary *summary = study->summary;
    struct strings endings = {0}, notes = {0};
    remarks_on_ending(study, &endings);
    remarks_on_run(study, &notes);
    remarks_on_values(study, &notes);
    json_t *launch = json_object();
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        json_object_set_new(launch, fact_names[shown[i]], json_text(summary->facts[shown[i]]));
    char *processors = describe_processors(study);
    json_object_update_new(
        launch,
        json_pack("{so so sI so so so sb so so so so}", "processor", json_text(processors), "nodes",
                  texts_to_json(&summary->nodes), "ranks", (json_int_t)summary->member_count,
                  "threads", json_figure(summary->tallies[0].measures[MEASURE_THREADS]), "started",
                  json_figure(floor(summary->members[0].record.started)), "time",
                  json_figure(summary->tallies[0].measures[MEASURE_TIME]), "partial",
                  study->is_partial, "overhead", json_figure(measuring_cost(study)), "endings",
                  texts_to_json(&endings), "notes", texts_to_json(&notes), "findings",
                  findings_to_json(study)));
    free(processors);
    strings_clear(&endings);
    strings_clear(&notes);
    return launch;
}
