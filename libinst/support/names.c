#include "support/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATORS " \t-_"
enum { LONGEST_COMPARED = 96, MOST_SUGGESTIONS = 3 };

char *name_fold(const char *name)
{
    char *folded = must_strdup(name), *out = folded;
    for (; *name; name++)
        if (!strchr(SEPARATORS, *name))
            *out++ = (char)tolower((unsigned char)*name);
    *out = '\0';
    return folded;
}

bool names_match(const char *first, const char *second)
{
    for (;; first++, second++) {
        first += strspn(first, SEPARATORS);
        second += strspn(second, SEPARATORS);
        if (tolower((unsigned char)*first) != tolower((unsigned char)*second))
            return false;
        if (!*first)
            return true;
    }
}

static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 0; i < rows; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < columns; j++) {
            const size_t gap = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            const size_t swap = diagonal + (a[i] != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = gap < swap ? gap : swap;
        }
    }
    return row[columns];
}

bool suggest_names(struct error *error, const char *name, const struct strings *candidates)
{
    char *wanted = name_fold(name);
    size_t *distances = must_alloc(candidates->count, sizeof *distances);
    for (size_t i = 0; i < candidates->count; i++) {
        char *folded = name_fold(candidates->items[i]);
        distances[i] = edit_distance(wanted, folded);
        if (distances[i] > 2 && strlen(wanted) >= 4 && strstr(folded, wanted))
            distances[i] = 2;
        free(folded);
    }
    struct strings nearest = {0};
    size_t farthest = strlen(wanted) / 3 + 2;
    for (size_t distance = 0; distance <= farthest && distance < LONGEST_COMPARED; distance++) {
        for (size_t i = 0; i < candidates->count && nearest.count < MOST_SUGGESTIONS; i++)
            if (distances[i] == distance)
                strings_add_once(&nearest, candidates->items[i]);
        if (nearest.count && farthest > distance + 1)
            farthest = distance + 1;
    }
    char *joined = strings_join(&nearest, "' or '");
    if (nearest.count)
        fail(error, "%s; did you mean '%s'?", error->text, joined);
    free(joined);
    strings_clear(&nearest);
    free(distances);
    free(wanted);
    return false;
}

bool suggest_words(struct error *error, const char *name, const char *words)
{
    struct strings candidates = {0};
    strings_split(&candidates, words, " ");
    suggest_names(error, name, &candidates);
    strings_clear(&candidates);
    return false;
}

bool pattern_matches(const char *pattern, const char *text, bool ignore_case)
{
    if (strpbrk(pattern, "*?["))
        return fnmatch(pattern, text, ignore_case ? FNM_CASEFOLD : 0) == 0;
    return (ignore_case ? strcasestr(text, pattern) : strstr(text, pattern)) != NULL;
}
