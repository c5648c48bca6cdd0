#include "tools/query/clues.h"

#include "tools/query/waiting.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A site is named only if it has this part of what its kind costs in the row. */
#define LEAST_SITE_SHARE 0.2

struct inquiry {
    struct query *query;
    const struct summary *summary;
    size_t key;
    const char *aspect; /* what follows the clue's subject and a dot, or "" */
    struct text *out;
};

static bool asks_for(const struct inquiry *inquiry, const char *aspect)
{
    return strcmp(inquiry->aspect, aspect) == 0;
}

static void write_figure(const struct inquiry *inquiry, double number, const char *unit)
{
    if (!isnan(number))
        text_add(inquiry->out, figure_of(number, unit).text);
}

static bool write_site(const struct inquiry *inquiry, const struct site_sum *site)
{
    if (site && asks_for(inquiry, "")) {
        char *label = site_label(site->call, site->name);
        text_add(inquiry->out, label);
        free(label);
    } else if (site && asks_for(inquiry, "rank") && site_culprit(site) >= 0) {
        text_addf(inquiry->out, "%d", site_culprit(site));
    } else if (site && asks_for(inquiry, "time")) {
        write_figure(inquiry, site->time, "s");
    } else if (site && asks_for(inquiry, "wait")) {
        write_figure(inquiry, site->wait, "s");
    } else if (site && asks_for(inquiry, "caused")) {
        write_figure(inquiry, site_culprit(site) >= 0 ? site->late_time : site->caused, "s");
    } else if (site && asks_for(inquiry, "calls")) {
        write_figure(inquiry, site->calls, "calls");
    }
    return !*inquiry->aspect || is_one_of(inquiry->aspect, "rank time wait caused calls");
}

static bool write_first_site(const struct inquiry *inquiry, struct site_sums sites, double least)
{
    const bool ok =
        write_site(inquiry, sites.count && sites.items->time >= least ? sites.items : NULL);
    site_sums_clear(&sites);
    return ok;
}

static double row_measure(const struct inquiry *inquiry, enum measure measure)
{
    return query_measure(inquiry->query, &query_rows(inquiry->query)[inquiry->key], measure);
}

static bool mpi_site(const struct inquiry *inquiry)
{
    return write_first_site(inquiry, sites_within(inquiry->summary, inquiry->key, false), 0);
}

static bool lock_site(const struct inquiry *inquiry)
{
    return write_first_site(inquiry, sites_within(inquiry->summary, inquiry->key, true),
                            LEAST_SITE_SHARE * row_measure(inquiry, MEASURE_WAIT_TIME));
}

static bool late_site(const struct inquiry *inquiry)
{
    const struct site_sum *site = site_delayed_by(inquiry->summary, inquiry->key);
    const double all = summary_total(inquiry->summary, "mpi_wait_time");
    return write_site(inquiry, site && site->caused >= LEAST_SITE_SHARE * all ? site : NULL);
}

static bool busiest_rank(const struct inquiry *inquiry)
{
    if (row_measure(inquiry, MEASURE_MAX_OUTSIDE_MPI_TIME) >
        1.1 * row_measure(inquiry, MEASURE_OUTSIDE_MPI_TIME) / row_measure(inquiry, MEASURE_RANKS))
        text_addf(
            inquiry->out, "%d",
            query_marks(inquiry->query, &query_rows(inquiry->query)[inquiry->key]).busiest_rank);
    return asks_for(inquiry, "");
}

static bool slow_node(const struct inquiry *inquiry)
{
    double excess;
    const size_t node = summary_slow_node(inquiry->summary, &excess);
    if (inquiry->key == 0 && excess > 0.1 * row_measure(inquiry, MEASURE_ACTIVE_TIME))
        text_add(inquiry->out, inquiry->summary->nodes.items[node]);
    return asks_for(inquiry, "");
}

static const struct {
    const char *subject;
    bool (*write)(const struct inquiry *inquiry);
} clues[] = {{"mpi_site", mpi_site},
             {"lock_site", lock_site},
             {"late_site", late_site},
             {"busiest_rank", busiest_rank},
             {"slow_node", slow_node}};

bool clue_write(struct query *query, size_t key, const char *name, struct text *out)
{
    const size_t length = strcspn(name, ".");
    const struct inquiry inquiry = {query, results_summary(query_results(query)), key,
                                    name + length + (name[length] != 0), out};
    for (size_t i = 0; i < COUNT_OF(clues); i++)
        if (strlen(clues[i].subject) == length && starts_with(name, clues[i].subject))
            return query_keys(query) != &inquiry.summary->regions || clues[i].write(&inquiry);
    return false;
}
