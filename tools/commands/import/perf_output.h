/* perf stat's output, perhaps among that of the program it measured. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_PERF_OUTPUT_H
#define INST_TOOLS_COMMANDS_IMPORT_PERF_OUTPUT_H

#include "tools/commands/import/listing.h"

/* It starts out zeroed, but for `listing`. */
struct perf_output {
    struct listing *listing;
    size_t earlier_runs, run_start; /* the first entry of the present run */
    bool is_in_report;              /* between perf's title and its elapsed time */
    bool has_open_metrics;          /* a line of metrics would belong to the last entry */
    double interval;
};

bool perf_is_title(const char *text);
/* Whether only perf would print the line. */
bool perf_is_certain(const struct listing *listing, const char *text);
/* Reads a trimmed line, if it is perf's. Unless `must_be_certain`, it need only look like that. */
bool perf_output_read(struct perf_output *output, const char *text, bool must_be_certain,
                      bool *was_read, struct error *error);

#endif
