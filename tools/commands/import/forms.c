#include "tools/commands/import/forms.h"

#include "metrics/spelling.h"
#include "support/dict.h"
#include "tools/commands/import/bare_list.h"
#include "tools/commands/import/headed_table.h"
#include "tools/commands/import/likwid_names.h"
#include "tools/commands/import/likwid_tables.h"
#include "tools/commands/import/perf_names.h"
#include "tools/commands/import/perf_output.h"
#include "tools/support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A tool's output may have the program's around it. What a person wrote is all meant to be read. */
enum form { FORM_WRITTEN, FORM_PERF, FORM_LIKWID };

struct lines {
    char **items;
    size_t count;
};

static bool is_table_header(const char *text)
{
    struct header header;
    struct error ignored;
    bool is_header;
    return !header_read(&header, text, &is_header, &ignored) || is_header;
}

static bool is_above_table(const struct lines *lines, size_t index)
{
    while (++index < lines->count)
        if (lines->items[index][strspn(lines->items[index], " \t,;")])
            return is_table_header(lines->items[index]);
    return false;
}

static enum form form_of(const struct listing *listing, const struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        if (likwid_is_header(lines->items[i]))
            return FORM_LIKWID;
        if (perf_is_title(lines->items[i]))
            return is_above_table(lines, i) ? FORM_WRITTEN : FORM_PERF;
    }
    for (size_t i = 0; i < lines->count && !is_table_header(lines->items[i]); i++) {
        char *line = must_strdup(lines->items[i]);
        const bool is_perf = perf_is_certain(listing, trim(line));
        free(line);
        if (is_perf)
            return FORM_PERF;
    }
    return FORM_WRITTEN;
}

static bool read_written_line(struct header *header, struct perf_output *perf, char *text,
                              struct error *error)
{
    bool was_read;
    if (!header_read(header, text, &was_read, error))
        return false;
    if (was_read || (header->delimiter && text[strspn(text, " \t")] == '#'))
        return true;
    if (header->delimiter)
        return header_read_row(header, perf->listing, text, error);
    text = trim(text);
    return perf_output_read(perf, text, false, &was_read, error) &&
           (was_read || bare_list_read(perf->listing, text, error));
}

static bool read_written(struct listing *listing, const struct lines *lines, struct error *error)
{
    struct header header = {0};
    struct perf_output perf = {.listing = listing};
    for (listing->line = 1; listing->line <= lines->count; listing->line++)
        if (!read_written_line(&header, &perf, lines->items[listing->line - 1], error))
            return false;
    return true;
}

/* Not a program's "Cycles: 5" or "GRID_SIZE 64". */
static bool is_surely_event(const struct listing *listing, const char *name)
{
    const bool is_capitals = !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
    if (starts_with(name, "PAPI_") || (is_capitals && strchr(name, '_') && strpbrk(name, ".:")))
        return true;
    return (islower((unsigned char)name[0]) || strchr(name, '_')) &&
           listing_knows_event(listing, name);
}

static size_t *key_place(struct dict *keys, const struct listing *listing, const char *event)
{
    char *key = event_key(listing->definitions, listing->arch, event);
    size_t *place = dict_place_text(keys, key);
    free(key);
    return place;
}

/* A script may add counts of its own to perf's. Any other line is the program's. */
static void add_foreign_counts(struct listing *listing, const struct listing *foreign)
{
    struct dict keys = {0};
    for (size_t i = 0; foreign->count && i < listing->count; i++)
        *key_place(&keys, listing, listing->entries[i].event) = i;
    for (size_t i = 0; i < foreign->count; i++) {
        const struct entry *entry = &foreign->entries[i];
        if (!is_surely_event(listing, entry->event) ||
            *key_place(&keys, listing, entry->event) != NO_INDEX)
            continue;
        listing->line = entry->line;
        listing_add(listing, entry->event, entry->count, entry->unit);
        listing_note(listing, "line %zu is not perf's, but is taken as a count of %.100s",
                     entry->line, entry->event);
    }
    dict_clear(&keys);
}

static bool read_perf(struct listing *listing, const struct lines *lines, struct error *error)
{
    struct listing foreign = {.definitions = listing->definitions, .arch = listing->arch};
    struct perf_output perf = {.listing = listing}, lookalike = {.listing = &foreign};
    bool ok = true;
    for (size_t i = 0; ok && i < lines->count; i++) {
        const char *text = trim(lines->items[i]);
        struct error ignored;
        bool was_read;
        listing->line = foreign.line = i + 1;
        ok = perf_output_read(&perf, text, true, &was_read, error);
        if (!was_read && perf_output_read(&lookalike, text, false, &was_read, &ignored) &&
            !was_read)
            bare_list_read(&foreign, text, &ignored);
    }
    if (ok && listing->count)
        add_foreign_counts(listing, &foreign);
    listing_clear(&foreign);
    return ok;
}

static bool explain_emptiness(const struct lines *lines, enum form form, struct error *error)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *text = lines->items[i];
        if (strstr(text, "retiring") || strstr(text, "tma_"))
            return fail(error,
                        "%zu: top-down is given as percentages, without counts; run perf stat with "
                        "-M TopdownL1 in place of --topdown or --metric-only",
                        i + 1);
        if (strstr(text, "Counter") && strstr(text, "GPU "))
            return fail(error, "%zu: these are a GPU's counts, and only a CPU's can be imported",
                        i + 1);
        if (starts_with(text, "# HWThreads") || starts_with(text, "# Cores") ||
            starts_with(text, "# CORES"))
            return fail(error, "%zu: LIKWID's timeline cannot be imported; run it without -t",
                        i + 1);
    }
    if (form == FORM_PERF)
        return fail(error, " no counts found in perf's report; leave out --metric-only and --null");
    return fail(error,
                " no counts found; expected the output of perf stat or likwid-perfctr, a CSV "
                "with the columns event and count, or lines of EVENT COUNT");
}

bool forms_read(struct listing *listing, char *text, struct error *error)
{
    struct lines lines = {0};
    for (char *line; (line = next_line(&text));)
        *APPEND(lines.items, lines.count) = line;
    const enum form form = form_of(listing, &lines);
    bool ok = form == FORM_LIKWID ? likwid_read(listing, lines.items, lines.count, error)
              : form == FORM_PERF ? read_perf(listing, &lines, error)
                                  : read_written(listing, &lines, error);
    ok = ok ? listing->count || explain_emptiness(&lines, form, error)
            : fail(error, "%zu: %s", listing->line, error->text);
    if (ok) {
        perf_part_modes(listing);
        perf_restore_names(listing);
        likwid_part_clocks(listing);
    }
    free(lines.items);
    return ok;
}
