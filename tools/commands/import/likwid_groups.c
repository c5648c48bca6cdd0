#include "tools/commands/import/likwid_groups.h"

#include "support/dict.h"
#include "tools/commands/import/likwid_names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ENOUGH_TIME_DIGITS = 3 };
/* A counter that ran backwards is printed as nearly 2^64. */
#define LARGEST_COUNT 0x1p63

/* For each entry, how long its groups were counting. */
struct turns {
    double seconds;
    size_t span, last_group;
};

struct lister {
    struct listing *listing;
    struct dict groups, threads, threads_of_rank, spans, entries;
    struct turns *turns;
    size_t turn_count;
};

static size_t *take_place(struct dict *dict, char *key)
{
    size_t *place = dict_place_text(dict, key);
    free(key);
    return place;
}

static bool is_valid(double count)
{
    return count >= 0 && count < LARGEST_COUNT;
}

/* The threads that do not read a socket's counter show 0, even if the counter is not there. */
static bool is_absent(const struct likwid_row *row, size_t thread_count)
{
    bool has_gap = false, has_count = false;
    for (size_t i = 0; i < thread_count; i++) {
        has_gap |= !is_valid(row->values[i]);
        has_count |= is_valid(row->values[i]) && row->values[i] > 0;
    }
    return likwid_is_shared(row->counter) && has_gap && !has_count;
}

/* A rank's threads are numbered as their columns appear, so that the first is the main one. */
static uint32_t thread_number(struct lister *lister, const struct likwid_thread *thread)
{
    const uint32_t key[] = {thread->rank, thread->cpu};
    size_t *number = dict_place(&lister->threads, key, sizeof key);
    if (*number == NO_INDEX) {
        size_t *last = dict_place(&lister->threads_of_rank, &thread->rank, sizeof thread->rank);
        *number = *last = *last == NO_INDEX ? 0 : *last + 1;
    }
    return (uint32_t)*number;
}

static size_t add_span(struct lister *lister, const struct likwid_group *group,
                       const struct likwid_thread *thread, bool *is_new)
{
    struct listing *listing = lister->listing;
    size_t *place = take_place(&lister->spans,
                               must_format("%u %u %s", thread->rank, thread->cpu, group->region));
    *is_new = *place == NO_INDEX;
    if (*is_new) {
        *place = listing->span_count;
        *APPEND(listing->spans, listing->span_count) = (struct span){
            must_strdup(group->region), thread->rank, thread_number(lister, thread), 0, 0};
    }
    listing->spans[*place].seconds += thread->seconds;
    listing->spans[*place].calls += thread->calls;
    return *place;
}

/* An event of several groups has the sum of their counts, over the sum of their times. */
static void add_count(struct lister *lister, const struct likwid_row *row, double value,
                      struct turns turn)
{
    struct listing *listing = lister->listing;
    const char *options = row->counter + strcspn(row->counter, ":");
    size_t *place = take_place(
        &lister->entries, must_format("%zu %s %s", turn.span, row->event,
                                      likwid_is_shared(row->counter) ? row->counter : options));
    if (*place == NO_INDEX) {
        const struct span *span = &listing->spans[turn.span];
        *place = listing->count;
        listing->line = row->line;
        struct entry *entry = listing_add(listing, row->event, "", "");
        entry->run = 1;
        entry->is_converted = true;
        entry->rank = span->rank;
        entry->thread = span->thread;
        entry_set(&entry->region, span->region);
        entry_set(&entry->cause, "LIKWID printed no valid count: that counter could not be read");
        likwid_name_entry(entry, row->counter);
        *APPEND(lister->turns, lister->turn_count) = (struct turns){0, turn.span, NO_INDEX};
    }
    struct entry *entry = &listing->entries[*place];
    struct turns *turns = &lister->turns[*place];
    if (!is_valid(value) || turns->last_group == turn.last_group)
        return;
    entry->value = value + (isnan(entry->value) ? 0 : entry->value);
    entry_set(&entry->cause, "");
    turns->seconds += turn.seconds;
    turns->last_group = turn.last_group;
}

/* What a count must be multiplied by: the top-down counters hold shares of the slots. */
static double factor_of(const struct likwid_group *group, const struct likwid_row *row,
                        size_t column)
{
    if (!starts_with(row->counter, "TMA"))
        return 1;
    for (size_t i = 0; i < group->row_count && !group->is_sum; i++)
        if (strcmp(group->rows[i].event, "TOPDOWN_SLOTS") == 0 && !(row->values[column] > 1))
            return group->rows[i].values[column];
    return NAN;
}

static bool add_thread(struct lister *lister, const struct likwid_group *group, size_t index,
                       size_t column, const bool *is_row_absent, struct error *error)
{
    struct listing *listing = lister->listing;
    const struct likwid_thread *thread = &group->threads[column];
    bool is_new;
    const size_t span = add_span(lister, group, thread, &is_new);
    listing->line = group->line;
    if (!is_new && isnan(listing->spans[span].seconds))
        return fail(error,
                    "groups take turns, and one of them has no runtime; keep LIKWID's tables "
                    "of metrics, or import each group by itself");
    if (thread->time_digits && thread->time_digits < ENOUGH_TIME_DIGITS)
        listing_note(listing, "LIKWID printed a runtime with only one or two digits, so its rates "
                              "are rough");
    for (size_t i = 0; i < group->row_count; i++) {
        const struct likwid_row *row = &group->rows[i];
        const double value =
            is_row_absent[i] ? NAN : row->values[column] * factor_of(group, row, column);
        if (likwid_is_reading(row->event)) {
            listing_note(listing, "%.100s is not a count, and is left out", row->event);
            continue;
        }
        if (!isnan(row->values[column]) && !is_valid(row->values[column]))
            listing_note(listing, "line %zu: a count of %.100s overflowed, and is left out",
                         row->line, row->event);
        add_count(lister, row, value, (struct turns){thread->seconds, span, index});
    }
    return true;
}

static bool add_group(struct lister *lister, const struct likwid_group *group, size_t index,
                      struct error *error)
{
    size_t *first_line =
        take_place(&lister->groups, must_format("%lu %s", group->number, group->region));
    lister->listing->line = group->line;
    if (*first_line != NO_INDEX)
        return fail(
            error,
            "this table is of another run than the one on line %zu; give each run of LIKWID "
            "a file of its own",
            *first_line);
    *first_line = group->line;
    bool *is_row_absent = must_alloc(group->row_count, sizeof *is_row_absent), ok = true;
    for (size_t i = 0; i < group->row_count; i++)
        is_row_absent[i] = is_absent(&group->rows[i], group->thread_count);
    for (size_t i = 0; ok && i < group->thread_count; i++)
        ok = add_thread(lister, group, index, i, is_row_absent, error);
    free(is_row_absent);
    return ok;
}

static void scale_to_whole_time(const struct lister *lister)
{
    for (size_t i = 0; i < lister->turn_count; i++) {
        struct entry *entry = &lister->listing->entries[i];
        const double coverage =
            lister->turns[i].seconds / lister->listing->spans[lister->turns[i].span].seconds;
        if (coverage == 0 && !isnan(entry->value)) {
            entry->value = NAN;
            entry_set(&entry->cause, "the run ended before LIKWID gave its group a turn");
        } else if (coverage > 0 && coverage < 1) {
            entry->coverage = coverage;
            entry->value /= coverage;
        }
        if (!*entry->unit)
            entry->value = rint(entry->value);
    }
}

bool likwid_groups_list(struct listing *listing, const struct likwid_group *groups, size_t count,
                        struct error *error)
{
    struct lister lister = {.listing = listing};
    bool ok = true;
    listing->has_flat_regions = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_group(&lister, &groups[i], i, error);
        if (strcmp(groups[i].region, groups[0].region) != 0)
            listing_note(listing, "the program's row is the sum of LIKWID's regions; one that lies "
                                  "inside another is in it twice");
    }
    if (ok)
        scale_to_whole_time(&lister);
    dict_clear(&lister.groups);
    dict_clear(&lister.threads);
    dict_clear(&lister.threads_of_rank);
    dict_clear(&lister.spans);
    dict_clear(&lister.entries);
    free(lister.turns);
    return ok;
}

void likwid_group_clear(struct likwid_group *group)
{
    for (size_t i = 0; i < group->row_count; i++) {
        free(group->rows[i].event);
        free(group->rows[i].counter);
        free(group->rows[i].values);
    }
    free(group->rows);
    free(group->threads);
    free(group->region);
}
