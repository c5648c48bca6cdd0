#include "tools/commands/import/assemble.h"

#include "metrics/spelling.h"
#include "tools/commands/import/combine.h"
#include "tools/commands/import/core_types.h"
#include "tools/commands/import/totals.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_EVENTS = 2000, DEEPEST_REGION = 100, MOST_CELLS = 20000000 };

struct assembly {
    struct part *part;
    struct dict *event_keys;
    struct listing *listing;
    struct dict spans; /* by struct span_key */
    double elapsed;
    struct error *error;
};

struct span_key {
    uint32_t rank, thread, region;
};

/* Markup or a stray mark would make a second event of it, which no formula finds. */
static bool is_event_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) &&
            !strchr(strchr(name, '/') ? "_.:/=-+@," : "_.:=-+@ ", *at))
            return false;
    return !ends_with(name, ".");
}

static void add_event(struct part *part, const struct entry *entry, const char *key)
{
    const bool is_clock = is_one_of(key, "PERF__TASK_CLOCK PERF__CPU_CLOCK");
    const bool is_software = is_clock || (starts_with(key, "PERF__") && !strstr(key, "CACHE"));
    char *unit = is_clock || is_one_of(entry->unit, "msec ns") ? "ns"
                 : strcmp(entry->unit, "Joules") == 0          ? "joules"
                 : strcmp(entry->unit, "Bytes") == 0           ? "bytes"
                                                               : "events";
    event_copy(
        APPEND(part->events, part->event_count),
        &(struct event){entry->event, unit, "", is_software ? SCOPE_SOFTWARE : SCOPE_THREAD, 0});
}

static bool find_event(struct assembly *assembly, const struct entry *entry, uint32_t *index)
{
    if (!is_event_name(entry->event))
        return fail(
            assembly->error,
            "'%.60s' is not an event's name; write it in plain ASCII, as in INST_RETIRED.ANY",
            entry->event);
    struct part *part = assembly->part;
    char *key = event_key(assembly->listing->definitions, assembly->listing->arch, entry->event);
    size_t *place = dict_place_text(assembly->event_keys, key);
    if (*place == NO_INDEX) {
        *place = part->event_count;
        add_event(part, entry, key);
    }
    free(key);
    *index = (uint32_t)*place;
    return part->event_count <= MOST_EVENTS ||
           fail(assembly->error, "more than %d events", MOST_EVENTS);
}

static bool find_region(struct assembly *assembly, const char *path, uint32_t *region)
{
    struct strings names = {0};
    strings_split(&names, path, assembly->listing->has_flat_regions ? "" : "/");
    *region = 0;
    for (size_t i = 0; i < names.count && i < DEEPEST_REGION; i++)
        *region = (uint32_t)regions_add(&assembly->part->regions, (int32_t)*region, KIND_USER,
                                        names.items[i], "");
    const bool ok = names.count <= DEEPEST_REGION ||
                    fail(assembly->error, "regions nest more than %d deep", DEEPEST_REGION);
    strings_clear(&names);
    return ok;
}

static bool list_counts(struct assembly *assembly, struct count *counts)
{
    const struct listing *listing = assembly->listing;
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        counts[i] =
            (struct count){entry->rank, entry->thread, 0, 0, entry->value, entry->coverage, entry};
        if (!find_event(assembly, entry, &counts[i].event) ||
            !find_region(assembly, entry->region, &counts[i].region))
            return fail(assembly->error, "%zu: %s", entry->line, assembly->error->text);
    }
    for (size_t i = 0; i < listing->span_count; i++) {
        struct span_key key = {listing->spans[i].rank, listing->spans[i].thread, 0};
        find_region(assembly, listing->spans[i].region, &key.region);
        *dict_place(&assembly->spans, &key, sizeof key) = i;
    }
    return true;
}

static void place_count(struct part *part, const struct count *count, size_t row)
{
    const size_t at = row * part->event_count + count->event;
    struct event *event = &part->events[count->event];
    if (!isnan(count->value)) {
        part->counts[at] = count->value;
        part->coverage[at] = (float)count->coverage;
        part->errors[at] = part->coverage[at] < 1 ? NAN : 0;
    } else if (!event->cause[0]) {
        entry_set(&event->cause, count->entry->cause);
    }
}

/* A region's count includes what is inside it. One that the file leaves out is its children's sum.
 */
static void fill_parents(struct part *part, size_t first_row, const size_t *rows,
                         const bool *is_given)
{
    const size_t width = part->event_count;
    for (size_t row = part->row_count; row-- > first_row + 1;) {
        const size_t parent = rows[part->regions.items[part->rows[row].region].parent];
        for (size_t e = 0; e < width; e++) {
            const size_t from = row * width + e, into = parent * width + e;
            if (is_given[(parent - first_row) * width + e] || isnan(part->counts[from]))
                continue;
            const bool is_first = isnan(part->counts[into]);
            part->coverage[into] = fminf(part->coverage[from], is_first ? 1 : part->coverage[into]);
            part->counts[into] = part->counts[from] + (is_first ? 0 : part->counts[into]);
            part->errors[into] = part->coverage[into] < 1 ? NAN : 0;
        }
    }
}

static void set_time(struct row *row, double seconds, double calls)
{
    row->time = seconds;
    row->wait_time = isnan(seconds) ? NAN : 0;
    row->overhead_time = NAN;
    row->calls = calls >= 0 && calls < 0x1p63 ? (uint64_t)calls : (uint64_t)!isnan(seconds);
}

/* Like its counts, the program's time is the sum of its regions' unless the file gives it. */
static void time_rows(const struct assembly *assembly, size_t first_row, uint32_t rank)
{
    const struct part *part = assembly->part;
    double of_regions = assembly->listing->span_count ? 0 : assembly->elapsed;
    for (size_t i = part->row_count; i-- > first_row;) {
        struct row *row = &part->rows[i];
        const struct span_key key = {rank, row->thread, row->region};
        const size_t found = dict_find(&assembly->spans, &key, sizeof key);
        if (found == NO_INDEX) {
            set_time(row, row->region == 0 ? of_regions : NAN, NAN);
            continue;
        }
        set_time(row, assembly->listing->spans[found].seconds,
                 assembly->listing->spans[found].calls);
        of_regions += row->time;
    }
}

static bool add_thread(struct assembly *assembly, const struct count *counts, size_t count)
{
    struct part *part = assembly->part;
    const size_t first_row = part->row_count, width = part->event_count;
    size_t *rows = must_alloc(part->regions.count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        for (int32_t region = (int32_t)counts[i].region; region >= 0;
             region = part->regions.items[region].parent)
            rows[region] = 1;
    for (uint32_t region = 0; region < part->regions.count; region++) {
        if (rows[region])
            rows[region] = part_add_row(part, counts->thread, region);
        if (part->row_count * width >= MOST_CELLS) {
            free(rows);
            return fail(assembly->error, " more than %d counts", MOST_CELLS);
        }
    }
    bool *is_given = must_alloc((part->row_count - first_row) * width, sizeof *is_given);
    for (size_t i = 0; i < count; i++) {
        const size_t row = rows[counts[i].region];
        place_count(part, &counts[i], row);
        is_given[(row - first_row) * width + counts[i].event] = true;
    }
    fill_parents(part, first_row, rows, is_given);
    time_rows(assembly, first_row, counts->rank);
    free(is_given);
    free(rows);
    return true;
}

/* Where several rows have this event, none of them is known to be the whole run's. */
static double duration_among(const struct count *counts, size_t count)
{
    double seconds = NAN;
    for (size_t i = 0, seen = 0; i < count; i++)
        if (is_duration(counts[i].entry->event))
            seconds = seen++ ? NAN : counts[i].value / 1e9;
    return seconds;
}

/* The end of the last interval, unless a step of about twice the first shows that some are cut. */
static double end_of_intervals(struct listing *listing)
{
    double first = 0, last = 0;
    size_t steps = 0;
    bool is_cut = false;
    for (size_t i = 0; i < listing->count; i++) {
        const double end = listing->entries[i].interval;
        if (end <= last)
            continue;
        /* The last step may be short, so only one with another after it judges the first. */
        is_cut |= steps == 2 && first > 1.75 * (last - first);
        first = steps++ ? first : end;
        is_cut |= end - last > 1.75 * first;
        last = end;
    }
    if (is_cut)
        listing_note(listing, "the intervals are uneven, as if some were cut out, so there is no "
                              "elapsed time; count the event duration_time too");
    return steps && !is_cut ? last : NAN;
}

static bool add_ranks(struct assembly *assembly, const struct count *counts, size_t count,
                      uint64_t identity)
{
    struct part *part = assembly->part;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && counts[end].rank == counts[first].rank &&
               counts[end].thread == counts[first].thread)
            end++;
        if (first == 0 || counts[first - 1].rank != counts[first].rank)
            *APPEND(part->processes, part->process_count) =
                (struct process){.record = {.process = identity + counts[first].rank,
                                            .rank = (int32_t)counts[first].rank,
                                            .ending = ENDING_EXIT,
                                            .started = (double)time(NULL)},
                                 .notes = strings_join(&assembly->listing->notes, "\n")};
        if (!add_thread(assembly, counts + first, end - first))
            return false;
    }
    return true;
}

bool assemble_part(struct part *part, struct dict *event_keys, struct listing *listing,
                   uint64_t identity, struct error *error)
{
    struct assembly assembly = {part, event_keys, listing, .error = error};
    if (!listing_convert(listing, &assembly.elapsed, error))
        return false;
    totals_drop(listing);
    core_types_choose(listing);
    size_t count = listing->count;
    struct count *counts = must_alloc(count, sizeof *counts);
    bool ok = list_counts(&assembly, counts) && counts_combine(counts, &count, listing, error);
    if (ok && isnan(assembly.elapsed))
        assembly.elapsed = duration_among(counts, count);
    if (ok && isnan(assembly.elapsed))
        assembly.elapsed = end_of_intervals(listing);
    ok = ok && add_ranks(&assembly, counts, count, identity);
    free(counts);
    dict_clear(&assembly.spans);
    return ok;
}
