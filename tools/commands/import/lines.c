/* Recognizes the lines of a table with a header, of perf stat, and of a bare list. */
#include "metrics/spelling.h"
#include "support/names.h"
#include "tools/commands/import/counts.h"
#include "tools/support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum heading {
    HEADING_EVENT,
    HEADING_COUNT,
    HEADING_REGION,
    HEADING_RANK,
    HEADING_THREAD,
    HEADING_UNIT,
    HEADINGS
};

struct reader {
    struct count_lines *lines;
    const struct definitions *definitions;
    struct error *error;
    size_t number;
    bool is_perf_plain;
    char delimiter; /* 0 until there is a header */
    size_t columns[HEADINGS], width;
};

/* A space stands for any run of blanks. A delimiter inside quotes or perf's pmu/.../ is text. */
static void split(const char *line, char delimiter, struct strings *cells)
{
    for (const char *at = line; at;) {
        struct text cell = {0};
        at += strspn(at, delimiter == '\t' ? " " : " \t");
        for (bool quoted = false, in_terms = false;
             *at &&
             (quoted || in_terms || (*at != delimiter && !(delimiter == ' ' && *at == '\t')));
             at++) {
            if (*at == '/' && !quoted)
                in_terms = !in_terms && strchr(at + 1, '/') &&
                           memchr(at, '=', strcspn(at + 1, "/,;\t") + 1);
            if (*at == '"' && !(quoted && at[1] == '"'))
                quoted = !quoted;
            else
                text_add_bytes(&cell, *at == '"' ? at++ : at, 1);
        }
        char *text = text_take(&cell);
        strings_add(cells, trim(text));
        free(text);
        at = *at ? at + 1 : NULL;
    }
    while (cells->count && !cells->items[cells->count - 1][0]) {
        free(cells->items[--cells->count]);
        cells->items[cells->count] = NULL;
    }
}

static enum heading heading_of(const char *cell)
{
    static const char *const names[HEADINGS] = {
        "event events eventname counter countername hardwareevent hardwareeventtype",
        "count counts value eventcount total hardwareeventcount",
        "region regionname",
        "rank mpirank",
        "thread threadid",
        "unit units"};
    char *folded = name_fold(cell + (cell[0] == '#'));
    enum heading heading = 0;
    while (heading < HEADINGS && !is_one_of(folded, names[heading]))
        heading++;
    free(folded);
    return heading;
}

static bool read_header(struct reader *reader, const char *line, bool *is_header)
{
    *is_header = false;
    for (const char *delimiter = ",;\t| "; *delimiter && !*is_header; delimiter++) {
        struct strings cells = {0};
        size_t columns[HEADINGS + 1], twice = NO_INDEX;
        memset(columns, 0xff, sizeof columns);
        split(line, *delimiter, &cells);
        for (size_t i = 0; i < cells.count; i++) {
            const enum heading heading = heading_of(cells.items[i]);
            twice = heading < HEADINGS && columns[heading] != NO_INDEX ? i : twice;
            columns[heading] = i;
        }
        /* With blanks between them, other words make it a title, or the heading of a bare list. */
        *is_header = columns[HEADING_EVENT] != NO_INDEX && columns[HEADING_COUNT] != NO_INDEX &&
                     (*delimiter != ' ' ||
                      (columns[HEADINGS] == NO_INDEX && twice == NO_INDEX && cells.count > 2));
        const size_t width = cells.count;
        strings_clear(&cells);
        if (*is_header && twice != NO_INDEX)
            return fail(reader->error,
                        "column %zu repeats an earlier one's meaning; keep one of them", twice + 1);
        if (*is_header) {
            memcpy(reader->columns, columns, sizeof reader->columns);
            reader->delimiter = *delimiter;
            reader->width = width;
        }
    }
    return true;
}

static struct count_line *add_line(struct reader *reader, const char *event, const char *count,
                                   const char *unit, const char *percent)
{
    struct count_line *line = APPEND(reader->lines->items, reader->lines->count);
    *line = (struct count_line){reader->number,
                                must_strdup(event),
                                must_strdup(count),
                                must_strdup(unit),
                                NULL,
                                NULL,
                                NULL,
                                must_strdup(percent),
                                false};
    return line;
}

static const char *cell_under(const struct reader *reader, const struct strings *cells,
                              enum heading heading)
{
    return reader->columns[heading] < cells->count ? cells->items[reader->columns[heading]] : "";
}

static bool read_row(struct reader *reader, const char *text)
{
    struct strings cells = {0};
    split(text, reader->delimiter, &cells);
    const char *event = cell_under(reader, &cells, HEADING_EVENT),
               *count = cell_under(reader, &cells, HEADING_COUNT);
    bool is_sum = false;
    for (enum heading heading = 0; heading < HEADING_UNIT; heading++)
        is_sum |= heading != HEADING_REGION &&
                  (names_match(cell_under(reader, &cells, heading), "total") ||
                   names_match(cell_under(reader, &cells, heading), "sum"));
    const bool is_prose = cells.count == 1 && strchr(cells.items[0], ' ') &&
                          !isdigit((unsigned char)strrchr(cells.items[0], ' ')[1]);
    const bool is_rule = !text[strspn(text, " \t-=|+:,;")] || starts_with(text, "```");
    bool ok = true;
    if (cells.count > reader->width && !is_prose) {
        ok =
            fail(reader->error,
                 "%zu cells under a header of %zu; quote a number or name that holds the separator",
                 cells.count, reader->width);
    } else if (cells.count && !is_sum && !is_prose && !is_rule) {
        ok = *event || fail(reader->error, "the event is empty");
        struct count_line *line =
            add_line(reader, event, count, cell_under(reader, &cells, HEADING_UNIT), "");
        line->region = must_strdup(cell_under(reader, &cells, HEADING_REGION));
        line->rank = reader->columns[HEADING_RANK] == NO_INDEX
                         ? NULL
                         : must_strdup(cell_under(reader, &cells, HEADING_RANK));
        line->thread = reader->columns[HEADING_THREAD] == NO_INDEX
                           ? NULL
                           : must_strdup(cell_under(reader, &cells, HEADING_THREAD));
    }
    strings_clear(&cells);
    return ok;
}

static size_t count_length(const char *text)
{
    return strncasecmp(text, "<not ", 5) == 0 && strchr(text, '>') ? strcspn(text, ">") + 1
                                                                   : number_length(text);
}

static bool is_count(const char *cell)
{
    return *cell && count_length(cell) == strlen(cell);
}

/* Tells an event from the first word of a title like "Run 5". */
static bool looks_like_event(const struct reader *reader, const char *word)
{
    if (!isalpha((unsigned char)word[0]) || strchr(word, ' '))
        return false;
    char *respelled = event_respell(reader->definitions, ANY_ARCH, word),
         *folded = event_fold(word);
    const char *mark = strpbrk(word, "._:/-");
    const bool is_raw =
        word[0] == 'r' && strlen(word) > 2 && !word[1 + strspn(word + 1, "0123456789abcdefABCDEF")];
    const bool is_capitals =
        strcmp(folded, word) == 0 && strlen(word) > 4 && !names_match(word, "total");
    const bool is_event =
        (mark && mark[1]) || is_raw || is_capitals || strcmp(respelled, word) != 0;
    free(respelled);
    free(folded);
    return is_event;
}

/* [time or CPU,]... count, unit, event, [variance,] run time, percentage, ... */
static bool read_perf_separated(struct reader *reader, const char *text, bool *was_read)
{
    bool ok = true;
    for (const char *delimiter = ",;\t|"; *delimiter && !*was_read; delimiter++) {
        struct strings cells = {0};
        split(text, *delimiter, &cells);
        for (size_t i = 0; i + 2 < cells.count && i < 4 && !*was_read; i++) {
            char **cell = cells.items + i;
            *was_read = is_count(cell[0]) &&
                        (!cell[1][0] || is_one_of(cell[1], "msec ns MiB Joules")) &&
                        (isalpha((unsigned char)cell[2][0]) || !isascii(cell[2][0]));
            /* --summary repeats what the intervals add up to. */
            if (!*was_read || strcmp(cells.items[0], "summary") == 0)
                continue;
            const size_t percent = i + 4 + (i + 3 < cells.count && ends_with(cell[3], "%"));
            if (*delimiter == ',' && i == 1 && cell[1][0] && !strchr(cell[0], '.') &&
                strlen(cell[0]) == 2)
                ok = fail(reader->error,
                          "a decimal comma clashes with -x,; run perf stat with -x';' or LC_ALL=C");
            add_line(reader, cell[2], cell[0], cell[1],
                     percent < cells.count ? cells.items[percent] : "")
                ->adds_up = i > 0;
        }
        /* A second ratio of the line before has a line of its own. */
        *was_read |=
            cells.count > 3 && !cells.items[0][0] && !cells.items[1][0] && !cells.items[2][0];
        strings_clear(&cells);
    }
    return ok;
}

/* [CPU or time]... count [unit] event [# remark] [(percentage)] */
static bool read_perf_plain(struct reader *reader, const char *text)
{
    const char *at = text;
    const bool is_unit_of_machine =
        isupper((unsigned char)at[0]) &&
        (starts_with(at, "CPU") ? isdigit((unsigned char)at[3])
                                : reader->is_perf_plain && isdigit((unsigned char)at[1]));
    if (is_unit_of_machine)
        at += strcspn(at, " \t");
    at += strspn(at, " \t");
    const char *second = at + count_length(at) + strspn(at + count_length(at), " \t");
    const bool has_lead =
        count_length(at) && count_length(second) && strchr(" \t", second[count_length(second)]);
    at = has_lead ? second : at;
    const size_t length = count_length(at);
    struct strings words = {0};
    if (length && at[length] && strchr(" \t,;", at[length]))
        strings_split(&words, at + length + 1, " \t");
    const bool has_unit = words.count > 1 && is_one_of(words.items[0], "msec ns MiB Joules");
    const bool is_seconds = words.count > 1 && (strcmp(words.items[0], "seconds") == 0 ||
                                                strstr(text, " seconds time elapsed"));
    const bool was_read =
        is_seconds || (words.count && looks_like_event(reader, words.items[has_unit]));
    char *count = must_strndup(at, length);
    if (is_seconds && strstr(text, "elapsed")) {
        free(reader->lines->elapsed);
        reader->lines->elapsed = must_strdup(count);
    } else if (!was_read && words.count && reader->is_perf_plain) {
        strings_add(&reader->lines->skipped, text);
    } else if (was_read && !is_seconds) {
        const char *bracket = ends_with(text, "%)") ? strrchr(text, '(') : NULL;
        char *percent = bracket && !strstr(bracket, "+-")
                            ? must_strndup(bracket + 1, strlen(bracket) - 3)
                            : must_strdup("");
        add_line(reader, words.items[has_unit], count, has_unit ? words.items[0] : "",
                 trim(percent))
            ->adds_up = is_unit_of_machine || has_lead;
        free(percent);
    }
    free(count);
    strings_clear(&words);
    return was_read;
}

/* EVENT count [more columns], with blanks or one of , ; : = | between the two. */
static bool read_bare(struct reader *reader, const char *text)
{
    text += strspn(text, "\"|,; \t");
    char *event = must_strndup(text, strcspn(text, " \t,;|\""));
    const char *rest = text + strlen(event);
    const bool is_comma_separated = rest[strspn(rest, "\"")] == ',';
    if (ends_with(event, ":") || ends_with(event, "="))
        event[strlen(event) - 1] = '\0';
    rest += strspn(rest, " \t,;:=|\"");
    const size_t length = count_length(rest);
    /* Its thousands separator is also what stands between the columns. */
    const bool runs_together =
        (is_comma_separated && rest[-1] != '"' && memchr(rest, ',', length)) ||
        (memchr(rest, ' ', length) && rest[length] == ' ' &&
         isdigit((unsigned char)rest[length + 1]));
    const bool has_count = length && (!rest[length] || strchr(" \t;|\"", rest[length]) ||
                                      (is_comma_separated && rest[length] == ','));
    const bool is_event = looks_like_event(reader, event);
    const char *after = rest + length + strspn(rest + length, " ");
    bool ok = true;
    if (has_count && is_event && *after &&
        is_one_of(after, "k K M G m million billion thousand %")) {
        ok = fail(reader->error, "write the count of %s in full, without '%s'", event, after);
    } else if (has_count && is_event && runs_together) {
        ok = fail(reader->error,
                  "'%.60s' could be one count or several; write the count without separators, or "
                  "add a header",
                  rest);
    } else if (has_count && is_event) {
        char *count = must_strndup(rest, length);
        add_line(reader, event, count, is_one_of(after, "msec ns") ? after : "", "");
        free(count);
    } else if (is_event && reader->lines->count &&
               (isdigit((unsigned char)*rest) || !strchr(rest, ' ')) && !strstr(event, "://")) {
        ok = fail(reader->error, "expected a count after %.60s, not '%.60s'", event, rest);
    } else if ((has_count && reader->lines->count && !names_match(event, "total")) ||
               (is_count(event) && text[strlen(event)] && strchr(",;|", text[strlen(event)]))) {
        strings_add(&reader->lines->skipped, text);
    }
    free(event);
    return ok;
}

static bool read_line(struct reader *reader, char *text)
{
    bool was_read = false;
    if (!read_header(reader, text, &was_read))
        return false;
    if (was_read)
        return true;
    if (text[strspn(text, " \t")] == '#')
        return true;
    if (reader->delimiter)
        return read_row(reader, text);
    reader->is_perf_plain |= strstr(text, "Performance counter stats") != NULL;
    if (!reader->is_perf_plain && !read_perf_separated(reader, trim(text), &was_read))
        return false;
    return was_read || read_perf_plain(reader, trim(text)) || reader->is_perf_plain ||
           read_bare(reader, text);
}

bool count_lines_read(struct count_lines *lines, const struct definitions *definitions, char *text,
                      struct error *error)
{
    struct reader reader = {.lines = lines, .definitions = definitions, .error = error};
    *lines = (struct count_lines){0};
    for (char *line; (line = next_line(&text));) {
        reader.number++;
        if (!read_line(&reader, line))
            return fail(error, "%zu: %s", reader.number, error->text);
    }
    return lines->count || fail(error, " no counts found; expected perf stat's output, a CSV with "
                                       "the columns event and count, or lines of EVENT COUNT");
}

void count_lines_clear(struct count_lines *lines)
{
    for (size_t k = 0; k < lines->count; k++) {
        const struct count_line *line = &lines->items[k];
        char *const texts[] = {line->event, line->count,  line->unit,   line->region,
                               line->rank,  line->thread, line->percent};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
    }
    free(lines->items);
    free(lines->elapsed);
    strings_clear(&lines->skipped);
}
