#include "tools/views/mpi_section.h"

#include "tools/query/waiting.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>

enum { FIGURES_WIDTH = 35 };
#define LEAST_SITE_SHARE 0.02

static void print_site(const struct page *page, const struct site_sum *site)
{
    char *label = site_label(site->call, site->name);
    print_row_label(page, label, page->width - FIGURES_WIDTH, true);
    free(label);
    fprintf(page->stream, " %6s %8s", figure_of(site->calls, "calls").text,
            figure_of(site->time, "s").text);
    print_estimate(page, site->wait, "s", 10);
    if (site_culprit(site) >= 0 && site->caused > site->time / 2)
        fprintf(page->stream, " %8d", site_culprit(site));
    fputc('\n', page->stream);
}

static void remark_on_waiting(struct query *query, struct strings *remarks)
{
    const struct query_row *job = query_rows(query);
    const struct value wait = query_value(
        query, job, &(struct quantity){.name = "mpi_wait_time", .measure = MEASURE_DECLARED});
    if (wait.quality == QUALITY_UNAVAILABLE)
        return;
    char *sentence = must_format("Of %s in MPI, %s +-%s was waiting for a later rank%s%s.",
                                 figure_of(query_measure(query, job, MEASURE_MPI_TIME), "s").text,
                                 figure_of(wait.number, "s").text, figure_of(wait.error, "s").text,
                                 wait.note_kind >= NOTE_DOUBT ? "; " : "",
                                 wait.note_kind >= NOTE_DOUBT ? wait.note : "");
    strings_add(remarks, sentence);
    free(sentence);
}

void print_mpi_section(const struct page *page, struct query *query, size_t most_sites,
                       double least_share)
{
    const struct results *results = query_results(query);
    const struct summary *summary = results_summary(results);
    const double time = results_total(results, MEASURE_MPI_TIME);
    struct site_sums sites = sites_within(summary, 0, false);
    if (sites.count && time >= least_share * results_total(results, MEASURE_RANK_TIME)) {
        struct strings remarks = {0};
        print_heading(page, "MPI, summed over ranks");
        page_style(page, STYLE_FAINT);
        fprintf(page->stream, "%-*s %6s %8s %9s %8s\n", (int)page->width - FIGURES_WIDTH, "site",
                "calls", "time", "waiting", "for rank");
        page_style(page, STYLE_PLAIN);
        for (size_t i = 0; i < sites.count && i < most_sites; i++)
            if (i == 0 || sites.items[i].time >= LEAST_SITE_SHARE * time)
                print_site(page, &sites.items[i]);
        remark_on_waiting(query, &remarks);
        if (most_sites > 1) {
            remarks_on_late_ranks(summary, &remarks);
            remark_on_traffic(summary, &remarks);
        }
        for (size_t i = 0; i < remarks.count; i++)
            print_wrapped(page, 0, 2, "%s", remarks.items[i]);
        strings_clear(&remarks);
    }
    site_sums_clear(&sites);
}
