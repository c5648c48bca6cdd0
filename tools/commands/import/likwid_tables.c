/* For each region and group LIKWID prints a title, the region's times, the counts, their statistics
 * over threads (STAT), and the same two tables of metrics. Of the metrics only the runtime is read,
 * and STAT only where the table before it was cut away. */
#include "tools/commands/import/likwid_tables.h"

#include "tools/commands/import/cells.h"
#include "tools/commands/import/likwid_groups.h"
#include "tools/commands/import/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum table_kind { TABLE_NONE, TABLE_REGION, TABLE_EVENTS, TABLE_METRICS };

struct layout {
    enum table_kind kind;
    char delimiter;
    size_t first, width; /* of the columns of values */
    bool is_statistics;
};

struct reader {
    struct listing *listing;
    struct error *error;
    struct likwid_group *groups;
    size_t group_count;
    struct layout layout;
    size_t longest_column; /* of STAT, where the runtime is read */

    /* What the titles say of the next group. */
    char *region;
    unsigned long number;
};

static void split_row(const char *text, char delimiter, struct strings *cells)
{
    text += strspn(text, " \t");
    cells_split(text + (delimiter == '|' && *text == '|'), delimiter, cells);
}

/* "HWThread 3", "Core 3", or likwid-mpirun's host:rank:cpu. */
static bool read_thread(const char *heading, struct likwid_thread *thread)
{
    *thread = (struct likwid_thread){.seconds = NAN, .calls = NAN};
    const char *cpu = strrchr(heading, ':'), *rank = strchr(heading, ':');
    if (strncasecmp(heading, "HWThread ", 9) == 0 || strncasecmp(heading, "Core ", 5) == 0)
        cpu = strchr(heading, ' ');
    else if (rank != cpu && rank + 1 + strspn(rank + 1, DIGITS) == cpu)
        thread->rank = (uint32_t)strtoul(rank + 1, NULL, 10) & INT32_MAX;
    else
        return false;
    thread->cpu = (uint32_t)strtoul(cpu + 1, NULL, 10) & INT32_MAX;
    return is_digits(cpu + 1);
}

static struct layout layout_of(const struct strings *cells, char delimiter)
{
    const char *title = cell_at(cells, 0);
    struct layout layout = {.delimiter = delimiter,
                            .first = strcmp(cell_at(cells, 1), "Counter") == 0 ? 2 : 1};
    layout.is_statistics = strcmp(cell_at(cells, layout.first), "Sum") == 0 &&
                           is_one_of(cell_at(cells, layout.first + 1), "Min Max");
    struct likwid_thread thread;
    while (read_thread(cell_at(cells, layout.first + layout.width), &thread))
        layout.width++;
    if (layout.width || layout.is_statistics)
        layout.kind = strcmp(title, "Event") == 0         ? TABLE_EVENTS
                      : strcmp(title, "Metric") == 0      ? TABLE_METRICS
                      : strcmp(title, "Region Info") == 0 ? TABLE_REGION
                                                          : TABLE_NONE;
    return layout;
}

/* Leaves the cells of a header in `cells`. */
static struct layout read_layout(const char *text, struct strings *cells)
{
    const char *start = text + strspn(text, " \t|\"");
    const bool may_be_header =
        starts_with(start, "Event") || starts_with(start, "Metric") || starts_with(start, "Region");
    for (const char *delimiter = "|,;\t"; may_be_header && *delimiter; delimiter++) {
        split_row(text, *delimiter, cells);
        const struct layout layout = layout_of(cells, *delimiter);
        if (layout.kind != TABLE_NONE)
            return layout;
        strings_clear(cells);
    }
    return (struct layout){TABLE_NONE};
}

bool likwid_is_header(const char *text)
{
    struct strings cells = {0};
    const struct layout layout = read_layout(text, &cells);
    strings_clear(&cells);
    return layout.kind == TABLE_EVENTS;
}

static struct likwid_group *last_group(const struct reader *reader)
{
    return reader->group_count ? &reader->groups[reader->group_count - 1] : NULL;
}

static void forget_titles(struct reader *reader)
{
    entry_set(&reader->region, "");
    reader->number = 0;
}

static void start_group(struct reader *reader, const struct strings *headings)
{
    const struct layout *layout = &reader->layout;
    if (layout->kind == TABLE_REGION && !*reader->region)
        listing_note(reader->listing,
                     "line %zu: no title names this region, so it is taken as the whole program",
                     reader->listing->line);
    struct likwid_group *group = APPEND(reader->groups, reader->group_count);
    *group = (struct likwid_group){.line = reader->listing->line,
                                   .region = must_strdup(reader->region),
                                   .number = reader->number,
                                   .is_sum = layout->is_statistics,
                                   .thread_count = layout->is_statistics ? 1 : layout->width};
    group->threads = must_alloc(group->thread_count, sizeof *group->threads);
    for (size_t i = 0; i < group->thread_count; i++)
        read_thread(cell_at(headings, layout->first + i), &group->threads[i]);

    forget_titles(reader);
}

/* For a region whose times are there for each thread, but whose counts are only there as STAT. */
static void fold_threads(struct likwid_group *group)
{
    struct likwid_thread *first = group->threads;
    for (size_t i = 1; i < group->thread_count; i++) {
        first->seconds = fmax(first->seconds, group->threads[i].seconds);
        first->calls = fmax(first->calls, group->threads[i].calls);
    }
    group->thread_count = 1;
    group->is_sum = true;
}

static bool start_table(struct reader *reader, const struct strings *headings)
{
    struct layout *layout = &reader->layout;
    struct likwid_group *group = last_group(reader);
    /* Counts follow their region's times, and STAT follows the counts. */
    const bool follows_times = group && !group->row_count;
    const bool follows_counts = group && layout->is_statistics && !group->is_sum;
    if (layout->kind == TABLE_REGION ||
        (layout->kind == TABLE_EVENTS && !follows_times && !follows_counts))
        start_group(reader, headings);
    else if (layout->kind == TABLE_EVENTS && follows_times && layout->is_statistics)
        fold_threads(group);
    group = last_group(reader);
    if (!group || layout->is_statistics != group->is_sum)
        layout->kind = TABLE_NONE;
    else if (!layout->is_statistics && layout->width != group->thread_count)
        return fail(reader->error, "%zu threads, but the table on line %zu has %zu", layout->width,
                    group->line, group->thread_count);
    reader->longest_column = strings_find(headings, "Max");
    return true;
}

/* "Region NAME, Group 1: L2", "Region: NAME", "Group: 1", or "TABLE,Region NAME,Group 1 Raw,L2". */
static void read_title(struct reader *reader, const char *text)
{
    text += strspn(text, " \t\"");
    if (starts_with(text, "TABLE") || starts_with(text, "-----")) {
        forget_titles(reader);
        text += strspn(text, "TABLE,; \t\"");
    }
    const bool has_region = starts_with(text, "Region ") || starts_with(text, "Region:");
    const char *group = starts_with(text, "Group") ? text : NULL;
    for (const char *at = text; has_region && (at = strstr(at + 1, "Group "));)
        group = isdigit((unsigned char)at[strlen("Group ")]) ? at : group;
    if (has_region && (group || starts_with(text, "Region:"))) {
        const char *name = text + strlen("Region "), *end = group ? group : name + strlen(name);
        while (end > name && strchr(",; \t\"", end[-1]))
            end--;
        char *region = must_strndup(name, (size_t)(end - name));
        entry_set(&reader->region, trim(region));
        free(region);
    }
    if (group)
        reader->number = strtoul(group + strspn(group, "Group: "), NULL, 10);
}

/* LIKWID prints numbers as C does, and one of these words where it has none. */
static bool read_value(const char *cell, double *value)
{
    *value = NAN;
    if (is_one_of(cell, "- nil"))
        return true;
    char *end;
    *value = strtod(cell, &end);
    return *cell && !*end;
}

static size_t significant_digits(const char *number)
{
    size_t digits = 0;
    for (number += strspn(number, "0."); *number && strchr(DIGITS ".", *number); number++)
        digits += *number != '.';
    return digits;
}

/* The runtime stands in up to three tables, each rounded in its own way. */
static void read_times(const struct reader *reader, const struct strings *cells, bool are_calls)
{
    const struct likwid_group *group = last_group(reader);
    const size_t first =
        reader->layout.is_statistics ? reader->longest_column : reader->layout.first;
    for (size_t i = 0; i < group->thread_count; i++) {
        struct likwid_thread *thread = &group->threads[i];
        const char *cell = cell_at(cells, first + i);
        double value;
        if (!read_value(cell, &value) || !isfinite(value) || value < 0)
            continue;
        if (are_calls) {
            thread->calls = value;
        } else if (isnan(thread->seconds) || significant_digits(cell) > thread->time_digits) {
            thread->seconds = value;
            thread->time_digits = significant_digits(cell);
        }
    }
}

static bool read_counts(struct reader *reader, const struct strings *cells)
{
    struct likwid_group *group = last_group(reader);
    const struct layout *layout = &reader->layout;
    if (!layout->is_statistics && cells->count != layout->first + layout->width)
        return fail(reader->error, "%zu cells under a header of %zu; the table is cut or damaged",
                    cells->count, layout->first + layout->width);
    struct likwid_row *row = APPEND(group->rows, group->row_count);
    *row = (struct likwid_row){reader->listing->line, must_strdup(cells->items[0]),
                               must_strdup(layout->first > 1 ? cell_at(cells, 1) : ""),
                               must_alloc(group->thread_count, sizeof *row->values)};
    for (size_t i = 0; i < group->thread_count; i++)
        if (!read_value(cell_at(cells, layout->first + i), &row->values[i]))
            return fail(reader->error, "'%.60s' is not a count as LIKWID prints one",
                        cell_at(cells, layout->first + i));
    return true;
}

/* A CSV table has no end but the first line that is not its row. */
static bool is_row(const struct layout *layout, const char *text, const struct strings *cells)
{
    if (layout->delimiter == '|')
        return text[strspn(text, " \t")] == '|' && cells->count;
    const char *name = cell_at(cells, 0);
    return cells->count > 1 && !is_one_of(name, "TABLE STRUCT") &&
           (layout->kind != TABLE_EVENTS || !strchr(name, ' ') || ends_with(name, " STAT") ||
            starts_with(name, "Runtime") || starts_with(name, "Region calls"));
}

static bool read_row(struct reader *reader, struct strings *cells)
{
    char *name = cells->items[0];
    if (ends_with(name, " STAT"))
        name[strlen(name) - strlen(" STAT")] = '\0';
    const bool are_calls = strcmp(name, "call count") == 0 || strcmp(name, "Region calls") == 0;
    if (are_calls || (strstr(name, "RDTSC") && strstr(name, "Runtime")))
        read_times(reader, cells, are_calls);
    else if (reader->layout.kind == TABLE_EVENTS)
        return read_counts(reader, cells);
    return true;
}

static bool read_line(struct reader *reader, const char *text)
{
    const bool is_rule = !text[strspn(text, " \t+-=|:,;")] && !starts_with(text, "-----");
    if (is_rule)
        return true;
    struct strings cells = {0};
    const struct layout layout = read_layout(text, &cells);
    bool ok = true;
    if (layout.kind != TABLE_NONE) {
        reader->layout = layout;
        ok = start_table(reader, &cells);
    } else {
        if (reader->layout.kind != TABLE_NONE)
            split_row(text, reader->layout.delimiter, &cells);
        if (reader->layout.kind != TABLE_NONE && is_row(&reader->layout, text, &cells)) {
            ok = read_row(reader, &cells);
        } else {
            reader->layout.kind = TABLE_NONE;
            read_title(reader, text);
        }
    }
    strings_clear(&cells);
    return ok;
}

bool likwid_read(struct listing *listing, char *const *lines, size_t count, struct error *error)
{
    struct reader reader = {.listing = listing, .error = error, .region = must_strdup("")};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        listing->line = i + 1;
        ok = read_line(&reader, lines[i]);
    }
    ok = ok && likwid_groups_list(listing, reader.groups, reader.group_count, error);
    for (size_t i = 0; i < reader.group_count; i++)
        likwid_group_clear(&reader.groups[i]);
    free(reader.groups);
    free(reader.region);
    return ok;
}
