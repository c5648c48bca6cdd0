/* [time,] [CPU, [size,]] count, unit, event, [cgroup,] [variance,] run time, percentage, ... */
#include "tools/commands/import/cells.h"
#include "tools/commands/import/numbers.h"
#include "tools/commands/import/perf_lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LEADING_CELLS = 3 };

static size_t find_count(const struct strings *cells)
{
    for (size_t i = 0; i + 2 < cells->count && i <= MOST_LEADING_CELLS; i++) {
        char *const *cell = cells->items + i;
        if (is_count(cell[0]) && (!cell[1][0] || is_one_of(cell[1], PERF_UNITS)) &&
            (isalpha((unsigned char)cell[2][0]) || !isascii(cell[2][0])))
            return i;
    }
    return NO_INDEX;
}

/* Whether the cell is the two decimals of a number that a decimal comma split. */
static bool is_decimals(const char *cell, char delimiter, const char *ending)
{
    return delimiter == ',' && strspn(cell, DIGITS) == 2 && strcmp(cell + 2, ending) == 0;
}

static void read_leading(struct perf_line *line, const struct strings *cells, size_t count)
{
    const char *first = cells->items[0];
    const bool has_time = count && is_count(first) && (count == 1 || !is_digits(first));
    const size_t cpu = has_time || strcmp(first, "summary") == 0;
    line->interval = has_time ? strtod(first, NULL) : 0;
    line->cpu = cpu < count ? must_strdup(cells->items[cpu]) : NULL;
}

static void read_trailing(struct perf_line *line, const struct strings *cells, size_t at,
                          char delimiter)
{
    if (*cell_at(cells, at) && !isdigit((unsigned char)*cell_at(cells, at)))
        line->cgroup = must_strdup(cell_at(cells, at++));
    if (ends_with(cell_at(cells, at), "%"))
        at++;
    else if (is_decimals(cell_at(cells, at + 1), delimiter, "%"))
        at += 2;
    const char *percent = cell_at(cells, at + 1), *next = cell_at(cells, at + 2);
    line->percent = is_digits(percent) && is_decimals(next, delimiter, "")
                        ? must_format("%s.%s", percent, next)
                        : must_strdup(percent);
    line->is_certain = is_digits(cell_at(cells, at)) && is_count(percent);
}

static bool has_event_and_percent(const struct strings *cells)
{
    for (size_t i = 2; i + 2 < cells->count; i++)
        if (isalpha((unsigned char)cells->items[i][0]) && is_digits(cells->items[i + 1]) &&
            is_count(cells->items[i + 2]) && strpbrk(cells->items[i + 2], ".,"))
            return true;
    return false;
}

void perf_separated_parse(struct perf_line *line, const char *text)
{
    for (const char *delimiter = ",;\t|"; *delimiter && !line->event && !line->is_metric;
         delimiter++) {
        if (!strchr(text, *delimiter))
            continue;
        struct strings cells = {0};
        cells_split(text, *delimiter, &cells);
        const size_t at = find_count(&cells);
        if (at != NO_INDEX) {
            line->count = must_strdup(cells.items[at]);
            line->unit = must_strdup(cells.items[at + 1]);
            line->event = must_strdup(cells.items[at + 2]);
            line->is_truncated = at && is_digits(cells.items[at - 1]) &&
                                 is_one_of(line->unit, "msec MiB Joules") &&
                                 is_decimals(line->count, *delimiter, "");
            read_leading(line, &cells, at);
            read_trailing(line, &cells, at + 3, *delimiter);
        }
        line->is_unreadable |= at == NO_INDEX && has_event_and_percent(&cells);
        line->is_metric = at == NO_INDEX && cells.count > 3 && !cells.items[1][0] &&
                          !cells.items[2][0] && (!cells.items[0][0] || is_count(cells.items[0]));
        strings_clear(&cells);
    }
}
