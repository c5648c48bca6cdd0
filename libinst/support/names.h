/* Names as people type them: case and separators do not matter, and slips get a suggestion. */
#ifndef INST_SUPPORT_NAMES_H
#define INST_SUPPORT_NAMES_H

#include "support/text.h"

/* Lower case, without spaces, `-` or `_`. The caller frees the result. */
char *name_fold(const char *name);
bool names_match(const char *first, const char *second);
/* Appends "; did you mean ...?" to the error, if any candidate is close. Returns false. */
bool suggest_names(struct error *error, const char *name, const struct strings *candidates);
/* The same, for candidates separated by spaces. */
bool suggest_words(struct error *error, const char *name, const char *words);
/* A shell pattern if it has wildcards, otherwise a substring. */
bool pattern_matches(const char *pattern, const char *text, bool ignore_case);

#endif
