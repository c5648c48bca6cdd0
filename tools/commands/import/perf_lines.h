/* The three ways in which perf stat prints a count: plain, -x and -j. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_PERF_LINES_H
#define INST_TOOLS_COMMANDS_IMPORT_PERF_LINES_H

#include "tools/commands/import/listing.h"

#define PERF_UNITS "msec ns MiB Joules Bytes"

/* One line's fields. It starts out zeroed; a line that holds no count leaves `event` NULL. */
struct perf_line {
    char *event, *count, *unit, *percent, *cpu, *cgroup;
    double interval;
    char *elapsed;
    bool is_certain;    /* no program would print such a line by chance */
    bool is_metric;     /* it only carries on with the metrics of the line before */
    bool is_nameless;   /* a count, and then no event */
    bool is_unreadable; /* the fields of -x, with a count or unit that is none */
    bool is_truncated;  /* a decimal comma split the count */
    bool is_broken;     /* it starts like perf's JSON, but is none */
};

/* `is_in_report` says that the line follows perf's title. */
void perf_plain_parse(struct perf_line *line, const struct listing *listing, const char *text,
                      bool is_in_report);
void perf_separated_parse(struct perf_line *line, const char *text);
void perf_json_parse(struct perf_line *line, const char *text);

#endif
