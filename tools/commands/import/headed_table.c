#include "tools/commands/import/headed_table.h"

#include "support/names.h"
#include "tools/commands/import/cells.h"
#include "tools/commands/import/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

bool header_read(struct header *header, const char *line, bool *is_header, struct error *error)
{
    *is_header = false;
    for (const char *delimiter = ",;\t| "; *delimiter && !*is_header; delimiter++) {
        struct strings cells = {0};
        size_t columns[HEADINGS + 1], twice = NO_INDEX;
        memset(columns, 0xff, sizeof columns);
        cells_split(line, *delimiter, &cells);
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
            return fail(error, "column %zu repeats an earlier one's meaning; keep one of them",
                        twice + 1);
        if (*is_header) {
            memcpy(header->columns, columns, sizeof header->columns);
            header->delimiter = *delimiter;
            header->width = width;
        }
    }
    return true;
}

static bool lacks_position(const struct header *header, const struct strings *cells,
                           enum heading heading)
{
    return header->columns[heading] != NO_INDEX && !*cell_at(cells, header->columns[heading]);
}

/* A region may be called "total", so there the label needs an empty cell beside it. */
static bool is_totals_row(const struct header *header, const struct strings *cells)
{
    const bool is_incomplete = lacks_position(header, cells, HEADING_EVENT) ||
                               lacks_position(header, cells, HEADING_RANK) ||
                               lacks_position(header, cells, HEADING_THREAD);
    for (size_t i = 0; i < cells->count; i++) {
        const bool is_key =
            i == header->columns[HEADING_EVENT] || i == header->columns[HEADING_COUNT] ||
            i == header->columns[HEADING_RANK] || i == header->columns[HEADING_THREAD];
        if ((is_key || is_incomplete) && is_totals_label(cells->items[i]))
            return true;
    }
    return false;
}

static bool read_position(const struct strings *cells, size_t column, const char *what,
                          uint32_t *position, struct error *error)
{
    const char *text = cell_at(cells, column);
    double number = 0;
    if (column != NO_INDEX && (!number_read(text, true, '.', &number, error) || number > INT32_MAX))
        return fail(error, "the %s '%.40s' is not a whole number from 0", what, text);
    *position = (uint32_t)number;
    return true;
}

static bool add_row(const size_t *columns, struct listing *listing, const struct strings *cells,
                    struct error *error)
{
    const char *event = cell_at(cells, columns[HEADING_EVENT]);
    if (!*event)
        return fail(error, "the event is empty");
    struct entry *entry = listing_add(listing, event, cell_at(cells, columns[HEADING_COUNT]),
                                      cell_at(cells, columns[HEADING_UNIT]));
    entry_set(&entry->region, cell_at(cells, columns[HEADING_REGION]));
    return read_position(cells, columns[HEADING_RANK], "rank", &entry->rank, error) &&
           read_position(cells, columns[HEADING_THREAD], "thread", &entry->thread, error);
}

bool header_read_row(const struct header *header, struct listing *listing, const char *text,
                     struct error *error)
{
    struct strings cells = {0};
    cells_split(text, header->delimiter, &cells);
    const bool is_prose = cells.count == 1 && strchr(cells.items[0], ' ') &&
                          !isdigit((unsigned char)strrchr(cells.items[0], ' ')[1]);
    const bool is_rule = !text[strspn(text, " \t-=|+:,;")] || starts_with(text, "```");
    const bool is_row = cells.count && !is_prose && !is_rule && !is_totals_row(header, &cells);
    bool ok = true;
    if (is_row && cells.count > header->width)
        ok =
            fail(error,
                 "%zu cells under a header of %zu; quote a number or name that holds the separator",
                 cells.count, header->width);
    else if (is_row)
        ok = add_row(header->columns, listing, &cells, error);
    strings_clear(&cells);
    return ok;
}
