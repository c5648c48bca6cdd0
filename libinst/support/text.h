/* Growing strings and lists of strings. Both start out zeroed and own their contents. */
#ifndef INST_SUPPORT_TEXT_H
#define INST_SUPPORT_TEXT_H

#include "support/base.h"

struct text {
    char *data;
    size_t length, capacity;
};

void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_addf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
/* Hands the string, never NULL, to the caller and empties `text`. */
char *text_take(struct text *text) __attribute__((returns_nonnull));

/* `items`, once there is one, ends with NULL like an argument vector. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *string);
/* Returns the string's position, adding it if it is new. */
size_t strings_add_once(struct strings *list, const char *string);
size_t strings_find(const struct strings *list, const char *string);
/* Adds the trimmed, non-empty pieces between any of the `separators`. */
void strings_split(struct strings *list, const char *text, const char *separators);
/* Splits at commas, except those inside perf's `pmu/.../`. */
void strings_split_events(struct strings *list, const char *text);
char *strings_join(const struct strings *list, const char *separator);
void strings_clear(struct strings *list);

bool starts_with(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
/* Whether `word` is among the space-separated `words`. */
bool is_one_of(const char *word, const char *words);
/* Drops surrounding white space in place. */
char *trim(char *text);
/* strtod() with a decimal point, whatever locale the measured program has set. */
double strtod_plain(const char *text, char **end);
const char *path_basename(const char *path);
/* The word as a shell needs it typed. The caller frees the result. */
char *shell_quote(const char *word);
char *shell_command(char *const *words);

/* A short system file's first line, or NULL. The caller frees it. */
char *read_first_line(const char *path);
/* What follows the colon after `label` in a file like /proc/cpuinfo, or NULL. */
char *read_labelled_line(const char *path, const char *label);

#endif
