/* inst list */
#include "counters/catalog.h"
#include "counters/papi_api.h"
#include "counters/probe.h"
#include "metrics/spelling.h"
#include "support/names.h"
#include "tools/commands/target.h"
#include "tools/views/format.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    struct target target;
    struct selection *selection;
    struct page page;
    const char *pattern; /* or NULL */
    size_t shown;
    struct dict seen_events;
    char *hardware_problem;
};

enum { LONGEST_RULE = 800 };

static bool is_wanted(const struct listing *listing, const char *name)
{
    if (!listing->pattern)
        return true;
    char *pattern = name_fold(listing->pattern), *folded = name_fold(name);
    for (char *dot = pattern; (dot = strchr(dot, '.'));)
        *dot = ':';
    for (char *dot = folded; (dot = strchr(dot, '.'));)
        *dot = ':';
    const bool matches = pattern_matches(pattern, folded, true);
    free(pattern);
    free(folded);
    return matches;
}

static void print_field(const struct listing *listing, const char *label, const char *text)
{
    if (text && *text)
        print_wrapped(&listing->page, 2, 13, "%-10s %s", label, text);
}

/* With the parts that it shares with others written out, a finding's rule can fill a screen. */
static void print_formula(const struct listing *listing, const char *label, const struct expr *expr,
                          size_t longest)
{
    struct text text = {0};
    if (expr)
        expr_print(expr, &text);
    print_field(listing, label,
                text.length <= longest ? text.data
                                       : "a rule of many parts; see its definition file");
    free(text.data);
}

static void describe_metric(struct listing *listing, const struct metric *metric)
{
    const struct target *target = &listing->target;
    const struct need *need = selection_need(listing->selection, metric);
    const struct expr *formulas[2];
    const size_t count = metric_formulas(target->definitions, metric, target->arch, formulas);
    print_wrapped(&listing->page, 0, 2, "%s, on %s", metric->naming.name, target->arch);
    print_field(listing, "Meaning:", metric->naming.description);
    for (size_t i = 0; i < count; i++)
        print_formula(listing, i ? "Or else:" : "Formula:", formulas[i], SIZE_MAX);
    print_field(listing, "Unit:", metric->unit);
    struct text events = {0};
    for (size_t i = 0; i < need->events.count; i++)
        text_addf(&events, "%s%s", i ? ", " : "",
                  listing->selection->candidates[need->events.items[i]].name);
    print_field(listing, "Events:", events.data);
    print_formula(listing, "Threshold:",
                  arch_table_lookup(target->definitions, &metric->issue_eval, target->arch),
                  LONGEST_RULE);
    print_field(listing, "Advice:", metric->advice);
    print_field(listing, "Origin:", metric->origin);
    char *reason = explain_need(listing->selection, need);
    print_field(listing, "Unavailable:", reason);
    free(reason);
    free(events.data);
}

static void list_metric(struct listing *listing, const struct metric *metric, size_t indent)
{
    char *reason = explain_need(listing->selection, selection_need(listing->selection, metric));
    print_wrapped(&listing->page, indent, indent + 4, "%s%s%s", metric->naming.name,
                  reason ? " - unavailable: " : "", reason ? reason : "");
    free(reason);
    listing->shown++;
}

static void list_metrics(struct listing *listing, struct error *error)
{
    const struct definitions *definitions = listing->target.definitions;
    const struct metric *named =
        listing->pattern ? metric_find(definitions, listing->pattern, error) : NULL;
    if (named) {
        describe_metric(listing, named);
        listing->shown++;
    }
    for (size_t i = 0; !named && i < definitions->metric_count; i++)
        if (is_wanted(listing, definitions->metrics[i].naming.id) ||
            is_wanted(listing, definitions->metrics[i].naming.name))
            list_metric(listing, &definitions->metrics[i], 0);
}

static void list_analysis(struct listing *listing, const struct analysis *analysis, bool in_full)
{
    const struct target *target = &listing->target;
    const struct naming *naming = &analysis->naming;
    const bool is_valid = analysis_is_valid(target->definitions, analysis, target->arch);
    char *valid = strings_join(&analysis->valid_architectures, ", ");
    const char *about =
        naming->description && *naming->description ? naming->description : naming->long_name;
    print_wrapped(&listing->page, 0, 21, "%-20s %s%s%s%s",
                  naming->shipped || !naming->aliases.count ? naming->name
                                                            : naming->aliases.items[0],
                  about ? about : "", is_valid ? "" : " (for ", is_valid ? "" : valid,
                  is_valid ? "" : " only)");
    free(valid);
    listing->shown++;
    for (size_t i = 0; in_full && i < analysis->tree_count; i++) {
        const struct tree_line *line = &analysis->tree[i];
        const struct metric *metric =
            line->query ? &target->definitions->metrics[line->query->index] : NULL;
        if (!metric)
            print_wrapped(&listing->page, 2 + 2 * (size_t)line->depth, 4, "%s", line->heading);
        else if (!(line->tags & TAG_OPTIONAL) || selection_need(listing->selection, metric)->met)
            list_metric(listing, metric, 2 + 2 * (size_t)line->depth);
    }
}

static void list_analyses(struct listing *listing, struct error *error)
{
    const struct definitions *definitions = listing->target.definitions;
    const char *arch = listing->target.arch;
    const struct analysis *named =
        listing->pattern ? analysis_find(definitions, listing->pattern, arch, error) : NULL;
    if (named)
        list_analysis(listing, named, true);
    for (size_t i = 0; !named && i < definitions->analysis_count; i++) {
        const struct analysis *analysis = &definitions->analyses[i];
        struct error ignored;
        /* Of shipped analyses that share a name, only the one for this processor. */
        const bool is_hidden =
            analysis->naming.shipped &&
            analysis_find(definitions, analysis->naming.name, arch, &ignored) != analysis;
        if (!is_hidden && is_wanted(listing, analysis->naming.name))
            list_analysis(listing, analysis, false);
    }
}

static void list_respelled(struct listing *listing, const char *name, const char *respelled,
                           const char *description)
{
    const enum countable kind = target_has_event(&listing->target, respelled);
    const bool is_preset = starts_with(name, "PAPI_");
    if (is_preset && (kind == COUNTABLE_NOT || !listing->target.is_checked) && !listing->pattern)
        return;
    struct probe_result result = {0};
    const bool is_hopeless =
        listing->hardware_problem && kind != COUNTABLE_SOFTWARE && kind != COUNTABLE_NODE_WIDE;
    if (!listing->target.is_named && !is_hopeless)
        probe_event(respelled, &result);
    const char *state = kind == COUNTABLE_NOT         ? "  [not on this model]"
                        : listing->target.is_named    ? ""
                        : is_hopeless || result.cause ? "  [does not count here]"
                                                      : "  [counts here]";
    printf("%s%s\n", name, state);
    if (*description || result.cause)
        print_wrapped(&listing->page, 4, 4, "%s%s%s", description, result.cause ? "; " : "",
                      result.cause ? result.cause : "");
    free(result.cause);
    listing->shown++;
}

static void list_event(void *context, const char *name, const char *description)
{
    struct listing *listing = context;
    char *folded = event_fold(name);
    size_t *seen = dict_place_text(&listing->seen_events, folded);
    const bool is_new = *seen == NO_INDEX;
    *seen = 0;
    free(folded);
    /* This machine's other PMUs say nothing of a named model's. */
    if (!is_new || !is_wanted(listing, name) ||
        (listing->target.is_named && strchr(name, '/') && !listing->pattern))
        return;
    char *respelled = event_respell(listing->target.definitions, listing->target.arch, name);
    list_respelled(listing, name, respelled, description);
    free(respelled);
}

static void list_events(struct listing *listing, struct error *error)
{
    const struct target *target = &listing->target;
    listing->hardware_problem = target->is_named ? NULL : probe_hardware_problem();
    if (target->is_checked)
        catalog_list(list_event, listing);
    for (const char *arch = target->arch; arch; arch = arch_parent(target->definitions, arch)) {
        const struct architecture *known = architecture_find(target->definitions, arch);
        for (size_t i = 0; known && i < known->code_count; i++)
            list_event(listing, known->codes[i].name, "");
    }
    /* Without libpfm's table, the events that the definitions use are all else that is known. */
    for (size_t i = 0; !target->is_checked && i < target->definitions->metric_count; i++)
        selection_need(listing->selection, &target->definitions->metrics[i]);
    for (size_t i = 0; i < listing->selection->count; i++)
        list_event(listing, listing->selection->candidates[i].name, "");
    if (listing->hardware_problem && listing->shown)
        print_wrapped(&listing->page, 0, 0, "No hardware event counts here: %s",
                      listing->hardware_problem);
    free(listing->hardware_problem);
    if (!listing->shown && listing->pattern &&
        check_event_name(target->definitions, target->arch, listing->pattern, false, error)) {
        char *respelled = event_respell(target->definitions, target->arch, listing->pattern);
        listing->hardware_problem = NULL;
        list_respelled(listing, listing->pattern, respelled, "");
        free(respelled);
    }
}

enum status list_command(const struct options *options)
{
    const char *kind = options->operands.items[0];
    struct listing listing = {.page = page_for(stdout), .pattern = options->operands.items[1]};
    struct error error;
    if (!is_one_of(kind, "analyses metrics events")) {
        fail(&error, "inst lists analyses, metrics or events, not '%s'", kind);
        suggest_words(&error, kind, "analyses metrics events");
        return complain(STATUS_USAGE, "%s", error.text);
    }
    struct target *target = &listing.target;
    if (listing.pattern)
        papi_want_component(listing.pattern);
    if (target_open(target, options, &error)) {
        listing.selection = selection_create(target->definitions, target->arch, &target->constants,
                                             target_has_event, target);
        (kind[0] == 'a'   ? list_analyses
         : kind[0] == 'm' ? list_metrics
                          : list_events)(&listing, &error);
    }
    dict_clear(&listing.seen_events);
    selection_destroy(listing.selection);
    target_close(target);
    return listing.shown ? STATUS_DONE : complain(STATUS_USAGE, "%s", error.text);
}
