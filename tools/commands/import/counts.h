/* Counts as other tools and people write them down. */
#ifndef INST_TOOLS_COMMANDS_IMPORT_COUNTS_H
#define INST_TOOLS_COMMANDS_IMPORT_COUNTS_H

#include "metrics/definitions.h"

/* One line's count, still as text: how a file writes numbers is only clear from all of them. */
struct count_line {
    size_t line;
    char *event, *count, *unit, *region, *rank, *thread, *percent;
    bool adds_up; /* one of perf's intervals or CPUs */
};

struct count_lines {
    struct count_line *items;
    size_t count;
    char *elapsed;          /* perf's seconds, or NULL */
    struct strings skipped; /* lines that look like counts but name no event */
};

/* Errors start with the line number. */
bool count_lines_read(struct count_lines *lines, const struct definitions *definitions, char *text,
                      struct error *error);
void count_lines_clear(struct count_lines *lines);

/* A file's decimal mark: '.', ',' or, until a number shows it, 0. */
void number_learn(const char *text, bool is_whole, char *decimal_mark);
bool number_read(const char *text, bool is_whole, char decimal_mark, double *number,
                 struct error *error);
/* The length of the number, with any thousands separators, that the text starts with. */
size_t number_length(const char *text);

#endif
