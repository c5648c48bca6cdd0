/* inst import: from lines of counts to an ordinary result file. */
#include "metrics/spelling.h"
#include "support/launch.h"
#include "tools/commands/import/counts.h"
#include "tools/commands/target.h"
#include "tools/store/store.h"
#include "tools/support/files.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { MOST_EVENTS = 2000, DEEPEST_REGION = 100, MOST_CELLS = 20000000 };

struct count {
    uint32_t rank, thread, region, event;
    double value, coverage;
    const struct count_line *line;
};

struct import {
    struct target target;
    struct count_lines lines;
    struct part *part;
    struct dict event_keys;
    struct count *counts;
    char decimal_mark;
    struct error error;
};

static bool is_missing(const char *count)
{
    return strncasecmp(count, "<not ", 5) == 0;
}

/* Markup or a stray mark would make a second event of it, which no formula finds. */
static bool is_event_name(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) &&
            !strchr(strchr(name, '/') ? "_.:/=-+@," : "_.:=-+@ ", *at))
            return false;
    return !ends_with(name, ".");
}

static bool find_event(struct import *import, const struct count_line *line, uint32_t *index)
{
    if (!is_event_name(line->event))
        return fail(
            &import->error,
            "'%.60s' is not an event's name; write it in plain ASCII, as in INST_RETIRED.ANY",
            line->event);
    struct part *part = import->part;
    char *key = event_key(import->target.definitions, import->target.arch, line->event);
    size_t *place = dict_place_text(&import->event_keys, key);
    if (*place == NO_INDEX) {
        *place = part->event_count;
        const bool is_clock = is_one_of(key, "PERF__TASK_CLOCK PERF__CPU_CLOCK");
        const bool is_software = is_clock || (starts_with(key, "PERF__") && !strstr(key, "CACHE"));
        event_copy(APPEND(part->events, part->event_count),
                   &(struct event){line->event,
                                   is_clock || is_one_of(line->unit, "msec ns") ? "ns" : "events",
                                   "", is_software ? SCOPE_SOFTWARE : SCOPE_THREAD, 0});
    }
    free(key);
    *index = (uint32_t)*place;
    struct event *event = &part->events[*index];
    if (is_missing(line->count) && !event->cause[0]) {
        free(event->cause);
        event->cause = must_format("the imported file says %s: %s", line->count,
                                   strcasestr(line->count, "supported")
                                       ? "that machine has no such counter"
                                       : "it never got a counter; count fewer events at once");
    }
    return part->event_count <= MOST_EVENTS ||
           fail(&import->error, "more than %d events", MOST_EVENTS);
}

static bool read_position(struct import *import, const char *text, const char *what,
                          uint32_t *position)
{
    double number = 0;
    if (text && (!number_read(text, true, '.', &number, &import->error) || number > INT32_MAX))
        return fail(&import->error, "the %s '%.40s' is not a whole number from 0", what, text);
    *position = (uint32_t)number;
    return true;
}

static bool find_region(struct import *import, const char *path, uint32_t *region)
{
    struct strings names = {0};
    strings_split(&names, path, "/");
    *region = 0;
    for (size_t i = 0; i < names.count && i < DEEPEST_REGION; i++)
        *region = (uint32_t)regions_add(&import->part->regions, (int32_t)*region, KIND_USER,
                                        names.items[i], "");
    const bool ok = names.count <= DEEPEST_REGION ||
                    fail(&import->error, "regions nest more than %d deep", DEEPEST_REGION);
    strings_clear(&names);
    return ok;
}

static bool has_fraction(const struct count_line *line)
{
    return is_one_of(line->unit, "msec MiB Joules");
}

static bool read_count(struct import *import, const struct count_line *line, struct count *count)
{
    *count = (struct count){.value = NAN, .coverage = 1, .line = line};
    struct error ignored;
    double percent;
    if (number_read(line->percent, false, import->decimal_mark, &percent, &ignored) &&
        percent > 0 && percent < 100)
        count->coverage = percent / 100;
    if (!is_missing(line->count) &&
        !number_read(line->count, !has_fraction(line), import->decimal_mark, &count->value,
                     &import->error))
        return false;
    /* perf shows clocks in milliseconds, and the memory controllers' 64-byte lines in MiB. */
    count->value = strcmp(line->unit, "msec") == 0  ? rint(count->value * 1e6)
                   : strcmp(line->unit, "MiB") == 0 ? rint(count->value * 16384)
                                                    : count->value;
    return find_event(import, line, &count->event) &&
           read_position(import, line->rank, "rank", &count->rank) &&
           read_position(import, line->thread, "thread", &count->thread) &&
           find_region(import, line->region, &count->region);
}

static int by_place(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    return a->rank != b->rank       ? ORDER_BY(a->rank, b->rank)
           : a->thread != b->thread ? ORDER_BY(a->thread, b->thread)
                                    : ORDER_BY(a->line, b->line);
}

static bool place_count(struct import *import, const struct count *count, size_t row, size_t *lines)
{
    struct part *part = import->part;
    const size_t at = row * part->event_count + count->event;
    if (lines[count->event] && !count->line->adds_up)
        return fail(&import->error,
                    "%zu: %s already has a count on line %zu; keep one, or tell them apart by "
                    "region, rank or thread",
                    count->line->line, count->line->event, lines[count->event]);
    lines[count->event] = count->line->line;
    if (!isnan(count->value)) {
        part->coverage[at] =
            (float)(isnan(part->counts[at]) ? count->coverage
                                            : fmin(count->coverage, part->coverage[at]));
        part->counts[at] = count->value + (isnan(part->counts[at]) ? 0 : part->counts[at]);
        part->errors[at] = part->coverage[at] < 1 ? NAN : 0;
    }
    return true;
}

/* A region's count includes what is inside it. One that the file leaves out is its children's sum.
 */
static void fill_parents(struct part *part, size_t first_row, const size_t *rows,
                         const size_t *lines)
{
    const size_t width = part->event_count;
    for (size_t row = part->row_count; row-- > first_row + 1;) {
        const size_t parent = rows[part->regions.items[part->rows[row].region].parent];
        for (size_t e = 0; e < width; e++) {
            const size_t from = row * width + e, into = parent * width + e;
            if (lines[(parent - first_row) * width + e] || isnan(part->counts[from]))
                continue;
            part->coverage[into] = isnan(part->counts[into])
                                       ? part->coverage[from]
                                       : fminf(part->coverage[from], part->coverage[into]);
            part->counts[into] =
                part->counts[from] + (isnan(part->counts[into]) ? 0 : part->counts[into]);
        }
    }
}

static bool add_thread(struct import *import, const struct count *counts, size_t count,
                       double elapsed)
{
    struct part *part = import->part;
    const size_t first_row = part->row_count;
    size_t *rows = must_alloc(part->regions.count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        for (int32_t region = (int32_t)counts[i].region; region >= 0;
             region = part->regions.items[region].parent)
            rows[region] = 1;
    bool ok = true;
    for (uint32_t region = 0; ok && region < part->regions.count; region++) {
        if (!rows[region])
            continue;
        rows[region] = part_add_row(part, counts->thread, region);
        struct row *row = &part->rows[rows[region]];
        row->time = region == 0 ? elapsed : NAN;
        row->wait_time = isnan(row->time) ? NAN : 0;
        row->overhead_time = NAN;
        row->calls = isnan(row->time) ? 0U : 1U;
        ok = part->row_count * part->event_count < MOST_CELLS ||
             fail(&import->error, " more than %d counts", MOST_CELLS);
    }
    size_t *lines = must_alloc((part->row_count - first_row) * part->event_count, sizeof *lines);
    for (size_t i = 0; ok && i < count; i++)
        ok = place_count(import, &counts[i], rows[counts[i].region],
                         lines + (rows[counts[i].region] - first_row) * part->event_count);
    if (ok)
        fill_parents(part, first_row, rows, lines);
    free(lines);
    free(rows);
    return ok;
}

/* perf stat -x gives the elapsed time only as this event. Each CPU's or interval's line may
 * repeat it, so only a single one is certain. */
static double duration_among(const struct count *counts, size_t count)
{
    double seconds = NAN;
    for (size_t i = 0, seen = 0; i < count; i++)
        if (is_one_of(counts[i].line->event, "duration_time duration_time:u"))
            seconds = seen++ || counts[i].line->adds_up ? NAN : counts[i].value / 1e9;
    return seconds;
}

static bool build_part(struct import *import, uint64_t identity)
{
    const struct count_lines *lines = &import->lines;
    struct part *part = import->part;
    double elapsed = NAN;
    number_learn(lines->elapsed ? lines->elapsed : "", false, &import->decimal_mark);
    for (size_t i = 0; i < lines->count; i++)
        number_learn(lines->items[i].count, !has_fraction(&lines->items[i]), &import->decimal_mark);
    if (lines->elapsed &&
        !number_read(lines->elapsed, false, import->decimal_mark, &elapsed, &import->error))
        return fail(&import->error, " the elapsed time: %s", import->error.text);
    struct count *counts = import->counts = must_alloc(lines->count, sizeof *counts);
    for (size_t i = 0; i < lines->count; i++)
        if (!read_count(import, &lines->items[i], &counts[i]))
            return fail(&import->error, "%zu: %s", lines->items[i].line, import->error.text);
    if (!lines->elapsed)
        elapsed = duration_among(counts, lines->count);
    qsort(counts, lines->count, sizeof *counts, by_place);
    for (size_t first = 0, end = 0; first < lines->count; first = end) {
        while (end < lines->count && counts[end].rank == counts[first].rank &&
               counts[end].thread == counts[first].thread)
            end++;
        if (first == 0 || counts[first - 1].rank != counts[first].rank)
            *APPEND(part->processes, part->process_count) =
                (struct process){.record = {.process = identity + counts[first].rank,
                                            .rank = (int32_t)counts[first].rank,
                                            .ending = ENDING_EXIT,
                                            .started = (double)time(NULL)},
                                 .notes = must_strdup("")};
        if (!add_thread(import, counts + first, end - first, elapsed))
            return false;
    }
    return true;
}

static enum countable was_imported(void *context, const char *respelled)
{
    const struct import *import = context;
    char *key = event_fold(respelled);
    const bool found = dict_find_text(&import->event_keys, key) != NO_INDEX;
    free(key);
    return found ? COUNTABLE_HARDWARE : COUNTABLE_NOT;
}

/* By default a report shows the events, and every ratio that they are enough for. */
static size_t describe_part(struct import *import, const char *path, uint64_t identity)
{
    const struct definitions *definitions = import->target.definitions;
    struct part *part = import->part;
    struct strings metrics = {0}, events = {0};
    struct selection *selection = selection_create(definitions, import->target.arch,
                                                   &import->target.constants, was_imported, import);
    for (size_t i = 0; i < definitions->metric_count; i++) {
        const struct need *need = selection_need(selection, &definitions->metrics[i]);
        if (need->met && need->events.count > 1)
            strings_add(&metrics, definitions->metrics[i].naming.id);
    }
    for (size_t i = 0; i < part->event_count; i++)
        strings_add(&events, part->events[i].name);
    const struct {
        enum fact fact;
        char *value;
    } facts[] = {{FACT_LAUNCH, must_format("i%09" PRIx64, identity >> 28)},
                 {FACT_NODE, must_strdup("imported")},
                 {FACT_PROGRAM, must_strdup(path_basename(path))},
                 {FACT_PROCESSOR, must_strdup("another machine")},
                 {FACT_ARCH, must_strdup(import->target.arch)},
                 {FACT_ORIGIN, must_strdup("imported")},
                 {FACT_METHOD, must_format("imported from %s", path_basename(path))},
                 {FACT_METRICS, strings_join(&metrics, ",")},
                 {FACT_EVENTS, strings_join(&events, ",")},
                 {FACT_CONSTANTS, must_strdup("smt_on=0,threads_per_core=1")}};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        free(part->facts[facts[i].fact]);
        part->facts[facts[i].fact] = facts[i].value;
    }
    const size_t ratios = metrics.count;
    selection_destroy(selection);
    strings_clear(&metrics);
    strings_clear(&events);
    return ratios;
}

static bool write_part(struct import *import, const char *path)
{
    struct store *store = store_create(path, &import->error);
    if (store && store_add_part(store, import->part, &import->error))
        return store_commit(store, NULL, &import->error);
    store_close(store);
    return false;
}

static bool import_file(struct import *import, const char *path, const char *output)
{
    char *text = read_text_file(path, &import->error);
    if (!text)
        return false;
    /* The same file imported twice is the same launch, and counts once. */
    const uint64_t identity =
        hash_bytes(hash_bytes(hash_bytes(HASH_START, text, strlen(text)), path, strlen(path)),
                   import->target.arch, strlen(import->target.arch));
    regions_add(&import->part->regions, -1, KIND_PROGRAM, path_basename(path), "");
    const bool ok =
        count_lines_read(&import->lines, import->target.definitions, text, &import->error) &&
        build_part(import, identity);
    free(text);
    if (!ok)
        return fail(&import->error, "%s:%s", path, import->error.text);
    const size_t ratios = describe_part(import, path, identity);
    if (!write_part(import, output))
        return false;
    for (size_t i = 0; i < import->lines.skipped.count; i++)
        complain(STATUS_DONE, "skipped '%.100s', which names no event",
                 import->lines.skipped.items[i]);
    printf("Imported %zu events, enough for %zu ratios%s.\n", import->part->event_count, ratios,
           import->target.is_named ? "" : "; --arch NAME may give more");
    return true;
}

enum status import_command(const struct options *options)
{
    const char *path = options->operands.items[0];
    if (!options->output || same_file(path, options->output))
        return complain(STATUS_USAGE, "inst import needs -o FILE.h5, other than its input");
    struct import import = {.part = part_create()};
    enum status status = STATUS_USAGE;
    if (target_open(&import.target, options, &import.error)) {
        import.target.arch = options->arch ? import.target.arch : ANY_ARCH;
        status = import_file(&import, path, options->output) ? STATUS_DONE : STATUS_FAILED;
    }
    count_lines_clear(&import.lines);
    target_close(&import.target);
    part_destroy(import.part);
    dict_clear(&import.event_keys);
    free(import.counts);
    return status == STATUS_DONE ? status : complain(status, "%s", import.error.text);
}
