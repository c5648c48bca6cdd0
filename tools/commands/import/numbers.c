#include "tools/commands/import/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The length of a separator that can only stand between thousands. */
static size_t spacer_length(const char *at)
{
    static const char *const spacers[] = {
        " ", "'", "_", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x89", "\xe2\x80\x99"};
    for (size_t i = 0; i < COUNT_OF(spacers); i++)
        if (starts_with(at, spacers[i]) && strspn(at + strlen(spacers[i]), DIGITS) == 3)
            return strlen(spacers[i]);
    return 0;
}

size_t number_length(const char *text)
{
    const char *at = text + (*text == '+' || *text == '-');
    if (!isdigit((unsigned char)*at))
        return 0;
    for (size_t digits; (digits = strspn(at, DIGITS));) {
        at += digits;
        at += digits <= 3 && spacer_length(at)
                  ? spacer_length(at)
                  : (*at == '.' || *at == ',') && isdigit((unsigned char)at[1]);
    }
    if (tolower((unsigned char)*at) == 'e' &&
        isdigit((unsigned char)at[1 + (at[1] == '+' || at[1] == '-')]))
        at += 2 + strspn(at + 2, DIGITS);
    return (size_t)(at - text);
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* The decimal mark that this number alone proves, or 0. */
static char mark_shown(const char *text, bool is_whole)
{
    const char *first = strpbrk(text, ".,"), *last = first;
    if (!first)
        return 0;
    while (strpbrk(last + 1, ".,"))
        last = strpbrk(last + 1, ".,");
    if (first != last)
        return (char)(*first == *last ? other_mark(*last) : *last);
    const size_t after = strspn(last + 1, DIGITS);
    if (after != 3 || last - text > 3 || text[0] == '0' || last[1 + after])
        return *last;
    /* A count has no fraction, so 1.622 is thousands. 300.000 could be either. */
    return (char)(is_whole && strncmp(last + 1, "000", 3) != 0 ? other_mark(*last) : 0);
}

void number_learn(const char *text, bool is_whole, char *decimal_mark)
{
    if (!*decimal_mark && number_length(text) == strlen(text))
        *decimal_mark = mark_shown(text, is_whole);
}

bool number_read(const char *text, bool is_whole, char decimal_mark, double *number,
                 struct error *error)
{
    if (!*text)
        return fail(error, "the count is empty; write <not counted> if there is none");
    if (number_length(text) != strlen(text) || text[0] == '-')
        return fail(error, "'%.60s' is not a count; write a plain number, 0 or more", text);
    char mark = mark_shown(text, is_whole);
    if (!mark && !decimal_mark && is_whole && strchr(text, '.'))
        return fail(
            error,
            "'%s' could have a decimal point or a thousands separator; write it without the point",
            text);
    if (!mark)
        mark = (char)(decimal_mark ? decimal_mark : '.');
    struct text plain = {0};
    text_add(&plain, "");
    bool is_grouped_well = true;
    for (const char *at = text; *at; at++) {
        /* Indian grouping has pairs before the last three. */
        const size_t group = *at == other_mark(mark) ? strspn(at + 1, DIGITS) : 3;
        is_grouped_well &= group == 3 || (group == 2 && at[3] == *at);
        if (*at == mark || strchr(DIGITS "eE+-", *at))
            text_add_bytes(&plain, *at == mark ? "." : at, 1);
    }
    char *end;
    *number = strtod(plain.data, &end);
    const bool ok = !*end && is_grouped_well && isfinite(*number);
    free(plain.data);
    if (!ok)
        return fail(error, "'%.60s' is not one number; check its separators", text);
    return !is_whole || *number == rint(*number) ||
           fail(error, "'%s' is not a whole number, as a count of events must be", text);
}

bool is_digits(const char *text)
{
    return *text && !text[strspn(text, DIGITS)];
}

bool count_is_missing(const char *text)
{
    return strncasecmp(text, "<not ", 5) == 0;
}

size_t count_length(const char *text)
{
    return count_is_missing(text) && strchr(text, '>') ? strcspn(text, ">") + 1
                                                       : number_length(text);
}

bool is_count(const char *text)
{
    return *text && count_length(text) == strlen(text);
}
