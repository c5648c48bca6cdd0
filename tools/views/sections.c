/* The sections that the summary and the full report share. */
#include "tools/query/findings.h"
#include "tools/views/grid.h"
#include "tools/views/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_list(const struct page *page, struct strings *remarks)
{
    for (size_t i = 0; i < remarks->count; i++)
        print_wrapped(page, 0, 2, "- %s", remarks->items[i]);
    strings_clear(remarks);
}

void print_header(const struct page *page, struct study *study)
{
    const struct summary *summary = study->summary;
    char *const *facts = summary->facts;
    const double time = summary->tallies[0].measures[MEASURE_TIME], cost = measuring_cost(study);
    char *size = describe_size(study), *processors = describe_processors(study);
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
        print_wrapped(page, 0, 2, "Measuring cost %s%s of the run (overhead%s), and %s to start",
                      cost < 5e-4 ? "under " : "about ",
                      figure_of(fmax(cost, 1e-3), "fraction").text,
                      summary->has_samples || study_is_of_samples(study) ? ", sampling aside" : "",
                      figure_of(summary->members[0].record.setup_time, "s").text);
    struct strings remarks = {0};
    remarks_on_ending(study, &remarks);
    if (remarks.count)
        print_heading(page, study->is_partial ? "This result is partial" : "At the end");
    print_list(page, &remarks);
    free(size);
    free(processors);
}

void print_findings(const struct page *page, struct study *study, size_t most)
{
    struct findings findings;
    findings_collect(study, &findings);
    print_heading(page, findings.count
                            ? "Findings"
                            : "No findings: nothing that was measured is past its threshold");
    for (size_t i = 0; i < findings.count && i < most; i++) {
        const struct finding *finding = &findings.items[i];
        const struct region *region = &study->summary->regions.items[finding->region];
        char *label = region_label(study->summary, finding->region);
        char *source = region->source[0] && region->kind != KIND_OMP
                           ? must_format(" (%s)", region->source)
                           : must_strdup("");
        char *stake = isnan(finding->stake)
                          ? must_strdup("")
                          : must_format(": %s at stake", figure_of(finding->stake, "s").text);
        page_style(page, STYLE_ISSUE);
        print_wrapped(page, 0, 3, "%zu. %s in %s%s%s", i + 1, finding->metric->naming.name, label,
                      source, stake);
        page_style(page, STYLE_PLAIN);
        print_wrapped(page, 3, 3, "%s", finding->evidence);
        if (finding->metric->advice)
            print_wrapped(page, 3, 3, "%s", finding->metric->advice);
        free(stake);
        free(source);
        free(label);
    }
    if (findings.count > most)
        fprintf(page->stream, "inst report shows %zu more.\n", findings.count - most);
    findings_clear(&findings);
}

static void print_tree_line(const struct page *page, struct study *study,
                            const struct quantity *quantity, size_t depth)
{
    const size_t indent = depth < 8 ? 2 * depth : 16;
    fprintf(page->stream, "%*s", (int)indent, "");
    print_fitted(page, quantity->name, 46 - indent);
    print_value(page, study, quantity, 13);
    const struct value value = study_value(study, quantity);
    const bool shows_unit =
        value.quality != QUALITY_UNAVAILABLE && !unit_is_share(quantity->unit) &&
        !is_one_of(quantity->unit, "s ns bytes bytes/s flop/s 1/s events") && quantity->unit[0];
    char *rest =
        value.coverage < 1 && value.quality != QUALITY_UNAVAILABLE
            ? must_format(" coverage %.2g%%", fmin(99, 100 * value.coverage))
            : must_format("%s%.20s", shows_unit ? " " : "", shows_unit ? quantity->unit : "");
    char *safe = printable(rest);
    fprintf(page->stream, "%s\n", safe);
    free(safe);
    free(rest);
}

static bool is_shown(struct study *study, size_t index)
{
    const struct view_line *line = &study->view.lines[index];
    if (!(line->tags & TAG_SUMMARY) || is_folded_away(study, index))
        return false;
    study_set_row(study, study->whole);
    if (line->metric)
        return study_metric(study, line->metric).quality != QUALITY_UNAVAILABLE;
    for (size_t below = index + 1;
         below < study->view.count && study->view.lines[below].depth > line->depth; below++)
        if (study->view.lines[below].metric && is_shown(study, below))
            return true;
    return false;
}

/* What has no value is left to the notes, which say why. */
void print_metric_tree(const struct page *page, struct study *study)
{
    const char *heading = "Whole run";
    for (size_t i = 0, line = 0; i < study->quantity_count; i++) {
        const struct quantity *quantity = &study->quantities[i];
        for (; quantity->metric && study->view.lines[line].metric != quantity->metric; line++) {
            if (study->view.lines[line].metric || !is_shown(study, line))
                continue;
            if (heading)
                print_heading(page, heading);
            heading = NULL;
            print_wrapped(page, 2 * (size_t)study->view.lines[line].depth, 4, "%s",
                          study->view.lines[line].heading);
        }
        study_set_row(study, study->whole);
        if (quantity->metric ? !is_shown(study, line)
                             : !quantity->was_requested ||
                                   study_value(study, quantity).quality == QUALITY_UNAVAILABLE)
            continue;
        if (heading)
            print_heading(page, heading);
        heading = NULL;
        print_tree_line(page, study, quantity,
                        quantity->metric ? study->view.lines[line].depth : 0);
    }
}

void print_notes(const struct page *page, struct study *study)
{
    struct strings remarks = {0};
    print_legend(page);
    remarks_on_values(study, &remarks);
    remarks_on_run(study, &remarks);
    if (remarks.count)
        print_heading(page, "Notes");
    print_list(page, &remarks);
}
