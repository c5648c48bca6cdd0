/* LIKWID performance groups. */
#include "support/names.h"
#include "tools/definitions/files.h"
#include "tools/support/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum section { SECTION_NONE, SECTION_EVENTS, SECTION_METRICS, SECTION_PROSE };
enum { MOST_COUNTERS = 2000 };

struct group {
    const char *name;
    char *title;
    bool needs_smt_off;
    struct binding_list bindings;
    struct strings metrics;
    struct binding_list channels; /* memory channels' counters, and their events */
    struct text collected;
};

static bool is_keyword(const char *line, const char *keyword)
{
    const size_t length = strlen(keyword);
    return strncasecmp(line, keyword, length) == 0 &&
           (!line[length] || isspace((unsigned char)line[length]));
}

bool likwid_recognize(const char *text)
{
    for (const char *line = text; line; line = strchr(line + 1, '\n')) {
        line += strspn(line, " \t\n");
        if (is_keyword(line, "EVENTSET") && line[8 + strspn(line + 8, " \t")] != '=')
            return true;
        if (!*line)
            break;
    }
    return false;
}

/* Returns the first option that libpfm has no form for, or NULL. */
static const char *add_options(struct text *event, const struct strings *options)
{
    bool has_threshold = false, needs_threshold = false;
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        if (strncasecmp(option, "THRESHOLD=", 10) == 0)
            text_addf(event, ":c=%lu", strtoul(option + 10, NULL, 16));
        else if (strcasecmp(option, "EDGEDETECT") == 0)
            text_add(event, ":e=1");
        else if (strcasecmp(option, "INVERT") == 0)
            text_add(event, ":i=1");
        else if (strcasecmp(option, "ANYTHREAD") == 0)
            text_add(event, ":t=1");
        else if (strcasecmp(option, "KERNEL") == 0)
            text_add(event, ":u=1:k=1");
        else
            return option;
        has_threshold |= toupper((unsigned char)option[0]) == 'T';
        needs_threshold |= toupper((unsigned char)option[0]) == 'E';
    }
    if (needs_threshold && !has_threshold)
        text_add(event, ":c=1");
    return NULL;
}

static char *meaning_of(struct group *group, const char *counter, const char *spelled)
{
    struct strings options = {0};
    struct text event = {0};
    strings_split(&options, counter + strcspn(counter, ":"), ":");
    strings_split(&options, spelled + strcspn(spelled, ":"), ":");
    text_add_bytes(&event, spelled, strcspn(spelled, ":"));
    const char *unmapped = add_options(&event, &options);
    const bool is_thread =
        strncasecmp(counter, "PMC", 3) == 0 || strncasecmp(counter, "FIXC", 4) == 0;
    char *reason = NULL, *meaning;
    if (strncasecmp(counter, "TMA", 3) == 0)
        reason = must_format(
            "%s is a top-down fraction, not a count; use the general-exploration analysis",
            spelled);
    else if (!is_thread && strncasecmp(event.data, "CAS_COUNT_", 10) != 0)
        reason =
            must_format("%s on %s is a shared counter that inst does not read", spelled, counter);
    else if (unmapped)
        reason = must_format("%s has the filter %s, which libpfm lacks", spelled, unmapped);
    meaning = call_with_text(reason ? "unavailable" : "event", reason ? reason : event.data);
    if (!reason && !is_thread)
        binding_add(&group->channels, counter, must_strdup(event.data));
    /* inst's memory event is already the sum over the channels, which groups list one by one. */
    if (!reason && !is_thread && strstr(group->collected.data, meaning)) {
        free(meaning);
        meaning = must_strdup("0");
    } else if (!reason && strcasecmp(event.data, "MERGE") != 0) {
        text_addf(&group->collected, "%s, ", meaning);
    }
    free(reason);
    free(event.data);
    strings_clear(&options);
    return meaning;
}

static bool read_event(struct group *group, const char *line, size_t number, struct error *error)
{
    struct strings words = {0};
    strings_split(&words, line, " \t");
    const bool ok = words.count >= 2 && words.items[1][0] != ':' &&
                    (words.count == 2 || words.items[2][0] == '#') &&
                    group->bindings.names.count < MOST_COUNTERS;
    if (ok)
        binding_add(&group->bindings, words.items[0],
                    meaning_of(group, words.items[0], words.items[1]));
    strings_clear(&words);
    return ok ||
           fail(error,
                "%zu:1: expected a counter and an event, as in PMC0 L1D_REPLACEMENT (at most %d)",
                number, MOST_COUNTERS);
}

/* A stray blank line does not end a section, as it would for LIKWID: only a keyword does. */
static bool read_sections(struct group *group, char *text, struct error *error)
{
    enum section section = SECTION_NONE;
    size_t number = 0;
    for (char *line; section != SECTION_PROSE && (line = next_line(&text));) {
        number++;
        if (!*trim(line) || line[0] == '#')
            continue;
        if (is_keyword(line, "EVENTSET") || strcasecmp(line, "METRICS") == 0)
            section = is_keyword(line, "EVENTSET") ? SECTION_EVENTS : SECTION_METRICS;
        else if (is_keyword(line, "SHORT") &&
                 (section != SECTION_METRICS || starts_with(line, "SHORT")))
            group->title = trim(line + strlen("SHORT"));
        else if (is_keyword(line, "REQUIRE_NOHT"))
            group->needs_smt_off = true;
        else if (strcasecmp(line, "LONG") == 0 || starts_with(line, "LONG ") ||
                 is_keyword(line, "LUA"))
            section = SECTION_PROSE;
        else if (section == SECTION_METRICS && strpbrk(line, " \t"))
            strings_add(&group->metrics, line);
        else if (section == SECTION_METRICS)
            return fail(error, "%zu:1: expected a metric's name and then its formula", number);
        else if (section == SECTION_EVENTS && !read_event(group, line, number, error))
            return false;
    }
    return true;
}

static bool mentions(const char *formula, const char *counter)
{
    for (const char *at = formula; (at = strcasestr(at, counter)); at++)
        if (!isalnum((unsigned char)at[strlen(counter)]))
            return true;
    return false;
}

static bool picks_some_channels(const struct binding_list *channels, const char *formula)
{
    for (size_t i = 0; i < channels->names.count; i++) {
        const size_t first = strings_find(&channels->meanings, channels->meanings.items[i]);
        if (mentions(formula, channels->names.items[i]) !=
            mentions(formula, channels->names.items[first]))
            return true;
    }
    return false;
}

/* The id holds the group's name, so that a group's CPI does not replace the shipped one. */
static void write_metric(const struct group *group, char *line, struct text *out, struct text *tree)
{
    char *formula = line + strlen(line);
    while (!isspace((unsigned char)formula[-1]))
        formula--;
    formula[-1] = '\0';
    char *id = must_format("%s: %s", group->name, trim(line));
    char *declared = call_with_text("metric", id), *queried = call_with_text("query", id);
    char *translated =
        picks_some_channels(&group->channels, formula)
            ? call_with_text("unavailable",
                             "it picks single memory channels, and inst counts only their sum")
            : formula_translate(formula, &group->bindings);
    text_addf(out, "M = %s\n", declared);
    write_attribute(out, "M.alias_name", line);
    char *unit = strrchr(line, '[');
    if (unit && unit != line && ends_with(unit, "]")) {
        unit[0] = unit[strlen(unit) - 1] = '\0';
        write_attribute(out, "M.unit", unit + 1);
    }
    write_attribute(out, "M.name", trim(line));
    write_attribute(out, "M.origin", "From a LIKWID group.");
    text_addf(out, "M.formula = %s%s\n",
              group->needs_smt_off
                  ? "unavailable(\"its group needs SMT turned off\") if constant(\"smt_on\") else "
                  : "",
              translated);
    text_addf(tree, "%s, ", queried);
    free(translated);
    free(queried);
    free(declared);
    free(id);
}

bool likwid_translate(const char *name, const char *text, struct text *out, struct error *error)
{
    static const char *const variables[][2] = {{"time", "elapsed()"},
                                               {"inverseClock", "1 / constant(\"nominal_hz\")"},
                                               {"num_sockets", "constant(\"sockets\")"},
                                               {"num_numadomains", "constant(\"numa_domains\")"},
                                               {"true", "1"},
                                               {"false", "0"}};
    struct group group = {.name = name, .title = ""};
    struct text tree = {0};
    text_add(&group.collected, "");
    text_add(&tree, "");
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        binding_add(&group.bindings, variables[i][0], must_strdup(variables[i][1]));
    char *copy = must_strdup(text), *declared = call_with_text("analysis", name);
    const bool ok = read_sections(&group, copy, error);
    for (size_t i = 0; ok && i < group.metrics.count; i++)
        write_metric(&group, group.metrics.items[i], out, &tree);
    /* Under its own name, a group called BRANCH would extend the shipped analysis, not stand in for
     * it. */
    text_addf(out, "A = analysis(\"LIKWID \" %s\n", declared + strlen("analysis("));
    write_attribute(out, "A.name", name);
    write_attribute(out, "A.description", group.title);
    text_addf(out, "A.always_collect = [%s]\nA.metric_tree = [%s]\n", group.collected.data,
              tree.data);
    binding_clear(&group.bindings);
    binding_clear(&group.channels);
    strings_clear(&group.metrics);
    free(group.collected.data);
    free(tree.data);
    free(declared);
    free(copy);
    return ok;
}
