#include "tools/commands/import/perf_output.h"

#include "tools/commands/import/perf_lines.h"
#include "tools/commands/import/perf_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void line_clear(struct perf_line *line)
{
    char *const texts[] = {line->event, line->count,  line->unit,   line->percent,
                           line->cpu,   line->cgroup, line->elapsed};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    *line = (struct perf_line){0};
}

static void parse(struct perf_line *line, const struct listing *listing, const char *text,
                  bool is_in_report)
{
    perf_json_parse(line, text);
    if (!line->is_certain && !is_in_report && *text != '#')
        perf_separated_parse(line, text);
    if (!line->is_certain && !line->event && !line->is_metric && !line->is_unreadable)
        perf_plain_parse(line, listing, text, is_in_report);
}

bool perf_is_title(const char *text)
{
    return strstr(text, "Performance counter stats");
}

bool perf_is_certain(const struct listing *listing, const char *text)
{
    struct perf_line line = {0};
    parse(&line, listing, text, false);
    const bool is_certain = line.is_certain;
    line_clear(&line);
    return is_certain;
}

static void start_run(struct perf_output *output)
{
    output->earlier_runs += output->listing->count > output->run_start;
    output->run_start = output->listing->count;
    output->interval = 0;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void add_count(struct perf_output *output, const struct perf_line *line, bool is_from_perf)
{
    if (line->interval > 0 && line->interval < output->interval)
        start_run(output);
    output->interval = line->interval;
    struct entry *entry =
        listing_add(output->listing, line->event, line->count, or_empty(line->unit));
    entry->interval = line->interval;
    entry_set(&entry->percent, or_empty(line->percent));
    entry_set(&entry->cgroup, or_empty(line->cgroup));
    is_from_perf |= line->interval > 0 || line->cpu || *entry->percent;
    /* In a vendor's name that a person wrote, :S is a unit mask and no modifier. */
    if (is_from_perf || !isupper((unsigned char)line->event[0]))
        perf_name_entry(entry);
    /* Every CPU's line repeats the elapsed time. */
    entry_set(&entry->cpu, is_duration(entry->event) ? "" : or_empty(line->cpu));
    if (is_from_perf || *entry->device)
        entry->run = output->earlier_runs + 1;
    if (*entry->device && strcasestr(entry->event, "cas_count"))
        listing_note(
            output->listing,
            "memory traffic is the sum of the channels that the file lists, which may not be all");
    if (output->earlier_runs)
        listing_note(output->listing, "the file joins several runs of perf; ratios of their events "
                                      "hold only if the runs were alike");
}

/* The percentage of an event with several metrics stands after the last of them. */
static void add_metric(struct perf_output *output, const struct perf_line *line)
{
    struct listing *listing = output->listing;
    if (output->has_open_metrics && line->percent && !*listing->entries[listing->count - 1].percent)
        entry_set(&listing->entries[listing->count - 1].percent, line->percent);
}

static bool take_line(struct perf_output *output, struct perf_line *line, const char *text,
                      bool is_from_perf, struct error *error)
{
    struct listing *listing = output->listing;
    if (line->is_truncated)
        return fail(error,
                    "a decimal comma clashes with -x,; run perf stat with -x';' or LC_ALL=C");
    if (line->is_broken)
        return fail(error, "this is not JSON with a counter-value and an event; if it has decimal "
                           "commas, run perf stat with LC_ALL=C");
    if (line->event) {
        add_count(output, line, is_from_perf);
    } else if (line->is_metric) {
        add_metric(output, line);
    } else if (line->elapsed) {
        free(listing->elapsed);
        listing->elapsed = must_strdup(line->elapsed);
        output->is_in_report = false;
    } else if (line->is_nameless) {
        strings_add(&listing->skipped, text);
    } else if (starts_with(text, "Topdown")) {
        listing_note(listing, "perf printed top-down as percentages without counts, so it is left "
                              "out; perf stat -M TopdownL1 prints the counts");
    }
    return true;
}

bool perf_output_read(struct perf_output *output, const char *text, bool must_be_certain,
                      bool *was_read, struct error *error)
{
    *was_read = perf_is_title(text) || starts_with(text, "# started on");
    if (*was_read) {
        /* After intervals, the title is that of their summary. */
        if (!perf_is_title(text) || output->interval == 0)
            start_run(output);
        output->is_in_report = perf_is_title(text);
        output->has_open_metrics = false;
        return true;
    }
    struct perf_line line = {0};
    parse(&line, output->listing, text, output->is_in_report);
    if (must_be_certain && line.elapsed && !strstr(text, "seconds time elapsed"))
        line_clear(&line);
    if (must_be_certain && line.is_unreadable && !line.event)
        strings_add(&output->listing->skipped, text);
    const bool is_from_perf = output->is_in_report || line.is_certain;
    *was_read = is_from_perf || line.is_metric || line.elapsed || (line.event && !must_be_certain);
    const bool ok = !*was_read || take_line(output, &line, text, is_from_perf, error);
    if (*text && !line.is_metric)
        output->has_open_metrics = *was_read && line.event;
    line_clear(&line);
    return ok;
}
