#include "tools/views/sections.h"

#include "tools/query/remarks.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_list(const struct page *page, struct strings *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        print_wrapped(page, 0, 2, "- %s", remarks->items[i]);
    strings_clear(remarks);
}

void print_header(const struct page *page, const struct results *results)
{
    const struct summary *summary = results_summary(results);
    char *const *facts = summary->facts;
    const double time = results_total(results, MEASURE_TIME), cost = measuring_cost(results);
    char *size = describe_size(results), *processors = describe_processors(results);
    page_style(page, STYLE_BOLD);
    if (strcmp(facts[FACT_ORIGIN], "imported") == 0)
        print_wrapped(page, 0, 2, "%s: imported counts%s%s", facts[FACT_PROGRAM],
                      isnan(time) ? "" : ", ", isnan(time) ? "" : figure_of(time, "s").text);
    else
        print_wrapped(page, 0, 2, "%s: %s, %s", facts[FACT_PROGRAM], size,
                      figure_of(time, "s").text);
    page_style(page, STYLE_PLAIN);
    print_wrapped(page, 0, 2, "Launch %s%s%s on %s", facts[FACT_LAUNCH],
                  facts[FACT_JOB][0] ? ", job " : "", facts[FACT_JOB], processors);
    if (!isnan(cost))
        print_wrapped(page, 0, 2, "Measuring took %s%s of the time, and %s to start",
                      cost < 5e-4 ? "under " : "about ",
                      figure_of(fmax(cost, 1e-3), "fraction").text,
                      figure_of(summary->members[0].record.setup_time, "s").text);
    struct strings remarks = {0};
    remarks_on_ending(results, &remarks);
    if (remarks.count)
        print_heading(page, results_are_partial(results) ? "This result is partial" : "At the end");
    print_list(page, &remarks);
    free(size);
    free(processors);
}

static void print_finding(const struct page *page, const struct query *query,
                          const struct finding *finding, size_t number)
{
    const struct region *region = &query_keys(query)->items[finding->blames->key];
    struct text title = {0};
    text_addf(&title, "%zu. %s in %s", number, finding->metric->naming.name,
              query_label(query, finding->blames->key));
    if (region->source[0] && region->kind != KIND_OMP)
        text_addf(&title, " (%s)", region->source);
    if (finding->blame_count > 1)
        text_addf(&title, " and %zu more", finding->blame_count - 1);
    if (finding->stake > 0)
        text_addf(&title, ": %s at stake", figure_of(finding->stake, "s").text);
    else if (finding->stake == 0)
        text_add(&title, ": its time is at stake above");
    page_style(page, STYLE_ISSUE);
    print_wrapped(page, 0, 3, "%s", title.data);
    page_style(page, STYLE_PLAIN);
    print_wrapped(page, 3, 3, "%s", finding->evidence);
    if (finding->metric->advice)
        print_wrapped(page, 3, 3, "%s", finding->metric->advice);
    free(title.data);
}

void print_findings(const struct page *page, const struct query *query,
                    const struct findings *findings, size_t most)
{
    print_heading(page, findings->count
                            ? "Findings"
                            : "No findings: nothing that was measured is past its threshold");
    for (size_t i = 0; i < findings->count && i < most; i++)
        print_finding(page, query, &findings->items[i], i + 1);
    struct text rest = {0};
    for (size_t i = most; i < findings->count; i++)
        text_addf(&rest, "%s%s", i > most ? ", " : "", findings->items[i].metric->naming.name);
    if (rest.length)
        print_wrapped(page, 0, 3, "inst report shows %zu more: %s.", findings->count - most,
                      rest.data);
    free(rest.data);
}

static void print_tree_line(const struct page *page, struct query *query,
                            const struct quantity *quantity, size_t depth)
{
    enum { NAME_WIDTH = 46, VALUE_WIDTH = 13 };
    const size_t indent = depth < 8 ? 2 * depth : 16;
    fprintf(page->stream, "%*s", (int)indent, "");
    print_fitted(page, quantity->name, NAME_WIDTH - indent);
    print_value(page, query, query_rows(query), quantity, VALUE_WIDTH);
    const struct value value = query_value(query, query_rows(query), quantity);
    const bool shows_unit =
        !unit_is_share(quantity->unit) &&
        !is_one_of(quantity->unit, "s ns bytes bytes/s flop/s 1/s J W events") && quantity->unit[0];
    char *error = value.error > 0
                      ? must_format(" +-%s", figure_of(value.error, quantity->unit).text)
                      : must_strdup("");
    char *rest =
        value.coverage < 1
            ? must_format(" coverage %.2g%%", fmin(99, 100 * value.coverage))
            : must_format("%s%.20s", shows_unit ? " " : "", shows_unit ? quantity->unit : "");
    char *safe = printable(rest);
    const bool has_room =
        !*error || NAME_WIDTH + VALUE_WIDTH + strlen(error) + display_width(safe) <= page->width;
    fprintf(page->stream, "%s%s\n", error, has_room ? safe : "");
    free(safe);
    free(rest);
    free(error);
}

static bool is_shown(const struct page *page, struct query *query, size_t index)
{
    const struct view *outline = query_outline(query);
    const struct view_line *line = &outline->lines[index];
    if (!(line->tags & TAG_SUMMARY) || is_folded_away(page, query, index))
        return false;
    if (line->metric)
        return query_metric(query, query_rows(query), line->metric).quality != QUALITY_UNAVAILABLE;
    for (size_t below = index + 1;
         below < outline->count && outline->lines[below].depth > line->depth; below++)
        if (outline->lines[below].metric && is_shown(page, query, below))
            return true;
    return false;
}

/* What has no value is left to the notes, which say why. */
void print_metric_tree(const struct page *page, struct query *query)
{
    const struct view *outline = query_outline(query);
    const char *heading = "Whole run";
    for (size_t i = 0, line = 0; i < query_quantities(query)->count; i++) {
        const struct quantity *quantity = &query_quantities(query)->items[i];
        for (; quantity->metric && outline->lines[line].metric != quantity->metric; line++) {
            if (outline->lines[line].metric || !is_shown(page, query, line))
                continue;
            if (heading)
                print_heading(page, heading);
            heading = NULL;
            print_wrapped(page, 2 * (size_t)outline->lines[line].depth, 4, "%s",
                          outline->lines[line].heading);
        }
        if (quantity->metric ? !is_shown(page, query, line)
                             : !quantity->was_requested ||
                                   query_value(query, query_rows(query), quantity).quality ==
                                       QUALITY_UNAVAILABLE)
            continue;
        if (heading)
            print_heading(page, heading);
        heading = NULL;
        print_tree_line(page, query, quantity, quantity->metric ? outline->lines[line].depth : 0);
    }
}

void print_notes(const struct page *page, struct query *query)
{
    struct strings remarks = {0};
    print_legend(page);
    remarks_on_values(query, &remarks);
    remarks_on_run(query, &remarks);
    if (remarks.count)
        print_heading(page, "Notes");
    print_list(page, &remarks);
}
