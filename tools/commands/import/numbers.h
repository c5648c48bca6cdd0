/* Numbers in any of the usual conventions: 1,234,567.8  1.234.567,8  1 234 567  1'234'567  1.2e6 */
#ifndef INST_TOOLS_COMMANDS_IMPORT_NUMBERS_H
#define INST_TOOLS_COMMANDS_IMPORT_NUMBERS_H

#include "support/text.h"

#define DIGITS "0123456789"

/* A file's decimal mark: '.', ',' or, until a number shows it, 0. */
void number_learn(const char *text, bool is_whole, char *decimal_mark);
bool number_read(const char *text, bool is_whole, char decimal_mark, double *number,
                 struct error *error);
/* The length of the number, with any thousands separators, that the text starts with. */
size_t number_length(const char *text);
bool is_digits(const char *text);

/* A count is a number, or perf's <not counted> or <not supported>. */
bool count_is_missing(const char *text);
size_t count_length(const char *text);
bool is_count(const char *text);

#endif
