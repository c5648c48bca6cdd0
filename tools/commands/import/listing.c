#include "tools/commands/import/listing.h"

#include "metrics/spelling.h"
#include "tools/commands/import/cells.h"
#include "tools/commands/import/numbers.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_PER_MIB = 16384, LONGEST_NOTE = 400, MOST_NOTES = 50 };
/* perf prints less than this as 0.00%. */
#define LEAST_PERCENT 0.005

#define STRINGS_OF(entry)                                                                          \
    &(entry)->event, &(entry)->unit, &(entry)->count, &(entry)->percent, &(entry)->cause,          \
        &(entry)->region, &(entry)->cpu, &(entry)->device, &(entry)->printed, &(entry)->core_type, \
        &(entry)->cgroup

void entry_set(char **field, const char *value)
{
    char *copy = must_strdup(value);
    free(*field);
    *field = copy;
}

struct entry *listing_add(struct listing *listing, const char *event, const char *count,
                          const char *unit)
{
    struct entry *entry = APPEND(listing->entries, listing->count);
    *entry = (struct entry){.line = listing->line, .value = NAN, .coverage = 1};
    char **const fields[] = {STRINGS_OF(entry)};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = must_strdup("");
    entry_set(&entry->event, event);
    entry_set(&entry->printed, event);
    entry_set(&entry->count, count);
    entry_set(&entry->unit, unit);
    return entry;
}

static void entry_clear(struct entry *entry)
{
    char **const fields[] = {STRINGS_OF(entry)};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        free(*fields[i]);
}

void listing_drop(struct listing *listing, const bool *is_dropped)
{
    size_t kept = 0;
    for (size_t i = 0; i < listing->count; i++) {
        if (is_dropped[i])
            entry_clear(&listing->entries[i]);
        else
            listing->entries[kept++] = listing->entries[i];
    }
    listing->count = kept;
}

void listing_note(struct listing *listing, const char *format, ...)
{
    char note[LONGEST_NOTE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (listing->notes.count <= MOST_NOTES)
        strings_add_once(&listing->notes, listing->notes.count < MOST_NOTES
                                              ? note
                                              : "further notes on the import are left out");
}

bool listing_knows_event(const struct listing *listing, const char *name)
{
    char *respelled = event_respell(listing->definitions, listing->arch, name);
    const bool is_known = strcmp(respelled, name) != 0 || is_one_of(name, "slots duration_time");
    free(respelled);
    return is_known;
}

bool listing_may_be_event(const struct listing *listing, const char *word)
{
    if (!isalpha((unsigned char)word[0]) || strchr(word, ' ') || is_totals_label(word))
        return false;
    char *folded = event_fold(word);
    const char *mark = strpbrk(word, "._:/-");
    const bool is_raw =
        word[0] == 'r' && strlen(word) > 2 && !word[1 + strspn(word + 1, "0123456789abcdefABCDEF")];
    const bool is_capitals = strcmp(folded, word) == 0 && strlen(word) > 4;
    free(folded);
    return (mark && mark[1]) || is_raw || is_capitals || listing_knows_event(listing, word);
}

bool is_duration(const char *event)
{
    return is_one_of(event, "duration_time duration_time:u");
}

static bool has_fraction(const struct entry *entry)
{
    return is_one_of(entry->unit, "msec MiB Joules");
}

static bool convert(struct entry *entry, char decimal_mark, struct error *error)
{
    struct error ignored;
    double percent;
    if (number_read(entry->percent, false, decimal_mark, &percent, &ignored) && percent < 100)
        entry->coverage = fmax(percent, LEAST_PERCENT) / 100;
    if (count_is_missing(entry->count)) {
        free(entry->cause);
        entry->cause = must_format("the imported file says %s: %s", entry->count,
                                   strcasestr(entry->count, "supported")
                                       ? "that machine has no such counter"
                                       : "it never got a counter; count fewer events at once");
        return true;
    }
    if (!number_read(entry->count, !has_fraction(entry), decimal_mark, &entry->value, error))
        return false;
    /* perf shows clocks in milliseconds, and the memory controllers' 64-byte lines in MiB. */
    if (strcmp(entry->unit, "msec") == 0)
        entry->value = rint(entry->value * 1e6);
    else if (strcmp(entry->unit, "MiB") == 0)
        entry->value = rint(entry->value * LINES_PER_MIB);
    return true;
}

bool listing_convert(struct listing *listing, double *elapsed, struct error *error)
{
    char decimal_mark = 0;
    number_learn(listing->elapsed ? listing->elapsed : "", false, &decimal_mark);
    for (size_t i = 0; i < listing->count; i++)
        number_learn(listing->entries[i].count, !has_fraction(&listing->entries[i]), &decimal_mark);
    *elapsed = NAN;
    if (listing->elapsed && !number_read(listing->elapsed, false, decimal_mark, elapsed, error))
        return fail(error, " the elapsed time: %s", error->text);
    for (size_t i = 0; i < listing->count; i++) {
        struct entry *entry = &listing->entries[i];
        if (!entry->is_converted && !convert(entry, decimal_mark, error))
            return fail(error, "%zu: %s", entry->line, error->text);
    }
    return true;
}

void listing_clear(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        entry_clear(&listing->entries[i]);
    for (size_t i = 0; i < listing->span_count; i++)
        free(listing->spans[i].region);
    free(listing->entries);
    free(listing->spans);
    free(listing->elapsed);
    strings_clear(&listing->skipped);
    strings_clear(&listing->notes);
}
