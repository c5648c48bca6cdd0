/* [time] [CPU, core or thread] count [unit] event [cgroup] [# metric] [(percentage)] */
#include "tools/commands/import/numbers.h"
#include "tools/commands/import/perf_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

enum { TIME_DECIMALS = 9 };

static const char *next_word(const char *at)
{
    at += strcspn(at, BLANKS);
    return at + strspn(at, BLANKS);
}

static bool starts_with_count(const char *at)
{
    return count_length(at) && isblank((unsigned char)at[count_length(at)]);
}

/* CPU3, or S0-D0-C1 or N0 and then how many CPUs that is. Returns what follows, or NULL. */
static const char *skip_cpus(const char *at)
{
    if (starts_with(at, "CPU") && isdigit((unsigned char)at[3]))
        return next_word(at);
    if (!*at || !strchr("SN", *at) || !isdigit((unsigned char)at[1]) ||
        strspn(at, "SNDCLIPU-" DIGITS) != strcspn(at, BLANKS))
        return NULL;
    at = next_word(at);
    const bool has_size = strspn(at, DIGITS) == strcspn(at, BLANKS) &&
                          (starts_with_count(next_word(at)) || *next_word(at) == '#');
    return has_size ? next_word(at) : at;
}

/* A thread's name, which may hold blanks, a hyphen and its number. Returns what follows, or NULL.
 */
static const char *skip_thread(const char *at)
{
    for (const char *hyphen = at; (hyphen = strpbrk(hyphen, "-#")) && *hyphen == '-'; hyphen++) {
        const size_t digits = strspn(hyphen + 1, DIGITS);
        if (digits && isblank((unsigned char)hyphen[1 + digits]) &&
            starts_with_count(next_word(hyphen)))
            return next_word(hyphen);
    }
    return NULL;
}

static const char *read_interval(struct perf_line *line, const char *at)
{
    const size_t whole = strspn(at, DIGITS), length = strcspn(at, BLANKS);
    const bool is_time =
        whole && at[whole] == '.' && strspn(at + whole + 1, DIGITS) == TIME_DECIMALS;
    const char *rest = next_word(at);
    if (number_length(at) != length || !(starts_with_count(rest) || skip_cpus(rest) ||
                                         (is_time && (*rest == '#' || skip_thread(rest)))))
        return at;
    line->interval = strtod(at, NULL);
    line->is_certain = is_time;
    return rest;
}

static const char *read_cpu(struct perf_line *line, const char *at, bool may_be_thread)
{
    const char *rest = skip_cpus(at);
    size_t length = strcspn(at, BLANKS);
    if (!rest && may_be_thread && !starts_with_count(at) && (rest = skip_thread(at)))
        for (length = (size_t)(rest - at); isblank((unsigned char)at[length - 1]);)
            length--;
    if (!rest)
        return at;
    line->cpu = must_strndup(at, length);
    return rest;
}

/* (75.00%), and in older versions [75.00%] or (scaled from 75.00%). Not -r's ( +- 0.10% ). */
static char *find_percent(const char *text)
{
    for (const char *sign = text; (sign = strchr(sign, '%')); sign++) {
        const char *start = sign, *opening;
        while (start > text && strchr(DIGITS ".,", start[-1]))
            start--;
        for (opening = start; opening > text && opening[-1] == ' ';)
            opening--;
        if (start < sign && opening > text && sign[1] && strchr(")]", sign[1]) &&
            (strchr("([", opening[-1]) || strstr(text, "(scaled from")))
            return must_strndup(start, (size_t)(sign - start));
    }
    return NULL;
}

/* What may follow the name: its unit in older versions, [its PMU], and its cgroup. */
static void read_event(struct perf_line *line, const struct strings *words, size_t name)
{
    const char *after = name + 1 < words->count ? words->items[name + 1] : "";
    const bool has_pmu =
        after[0] == '[' && isalpha((unsigned char)after[1]) && ends_with(after, "]");
    line->event =
        must_format("%s%s%s", words->items[name], has_pmu ? " " : "", has_pmu ? after : "");
    line->unit = must_strdup(name ? words->items[0] : strcmp(after, "(msec)") == 0 ? "msec" : "");
    if (isalpha((unsigned char)after[0]) || after[0] == '/')
        line->cgroup = must_strdup(after);
}

void perf_plain_parse(struct perf_line *line, const struct listing *listing, const char *text,
                      bool is_in_report)
{
    const char *at = read_interval(line, text);
    at = read_cpu(line, at, is_in_report || line->is_certain);
    const size_t length = count_length(at);
    struct strings words = {0};
    if (length && at[length] && strchr(BLANKS ",;", at[length]))
        strings_split(&words, at + length + 1, BLANKS);
    const bool has_unit = words.count > 1 && is_one_of(words.items[0], PERF_UNITS);
    line->is_metric = *at == '#';
    line->percent = find_percent(at);
    if (words.count && strstr(at, "seconds") && strstr(at, "elapsed")) {
        line->elapsed = must_strndup(at, length);
    } else if (words.count && listing_may_be_event(listing, words.items[has_unit])) {
        line->count = must_strndup(at, length);
        read_event(line, &words, has_unit);
    } else {
        /* The times in user and kernel mode, and those of each run that --table prints. */
        line->is_nameless =
            words.count && strcmp(words.items[0], "seconds") != 0 && words.items[0][0] != '(';
    }
    line->is_certain &= line->event != NULL;
    strings_clear(&words);
}
