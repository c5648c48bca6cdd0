#include "tools/query/clues.h"

#include "tools/query/file_table.h"
#include "tools/query/split.h"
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

static bool crowd(const struct inquiry *inquiry)
{
    const struct crowd worst = summary_crowd(inquiry->summary);
    if (asks_for(inquiry, "node"))
        text_add(inquiry->out, inquiry->summary->nodes.items[worst.node]);
    else if (!isnan(worst.cpus) && asks_for(inquiry, "cpus"))
        text_addf(inquiry->out, "%.0f CPU%s", worst.cpus, worst.cpus == 1 ? "" : "s");
    else if (!isnan(worst.threads))
        text_addf(inquiry->out, "%.0f", worst.threads);
    return is_one_of(inquiry->aspect, "threads cpus node");
}

static bool file(const struct inquiry *inquiry)
{
    struct error ignored;
    struct query *files = query_open(query_results(inquiry->query),
                                     &(struct query_request){.table = &table_of_files}, &ignored);
    size_t costliest = 0;
    double most = 0;
    for (size_t key = 1; files && key < query_keys(files)->count; key++) {
        const double time = declared_number(files, &query_rows(files)[key], "io_time");
        costliest = time > most ? key : costliest;
        most = fmax(most, time);
    }
    if (costliest)
        text_add(inquiry->out, query_keys(files)->items[costliest].name);
    query_close(files);
    return asks_for(inquiry, "");
}

/* The rank that has the row's value of a declared measure, if that is a largest or smallest. */
static int32_t rank_with(const struct inquiry *inquiry, const char *name)
{
    const size_t measure = summary_find_measure(inquiry->summary, name);
    const struct tally *tally = &inquiry->summary->tallies[inquiry->key];
    return isnan(tally_declared(tally, measure)) ||
                   inquiry->summary->declared[measure].combine == COMBINE_SUM
               ? -1
               : tally->declared[measure].rank;
}

static const char *node_of(const struct summary *summary, int32_t rank)
{
    for (size_t i = 0; i < summary->member_count; i++)
        if (summary->members[i].record.rank == rank)
            return summary->nodes.items[summary->members[i].node];
    return "";
}

static bool write_holder(const struct inquiry *inquiry, const char *name)
{
    const int32_t rank = rank_with(inquiry, name);
    if (asks_for(inquiry, "node"))
        text_add(inquiry->out, node_of(inquiry->summary, rank));
    else if (asks_for(inquiry, "rank") && rank >= 0 && inquiry->summary->member_count > 1)
        text_addf(inquiry->out, "%d", rank);
    return is_one_of(inquiry->aspect, "rank node");
}

struct thread_search {
    size_t key, cpu_time;
    int32_t rank;
    uint32_t busiest;
    double most, sum, count;
};

/* On the program's row, these are the plain threads, and their work is their CPU time. */
static void compare_threads(void *context, const struct rank_tallies *rank)
{
    struct thread_search *search = context;
    for (size_t i = 0; rank->process->record.rank == search->rank && i < rank->thread_row_count;
         i++) {
        const struct tally *tally = &rank->threads[i].tally;
        if (rank->threads[i].region != search->key ||
            (!search->key &&
             (tally->marks.flags & (ROW_PLAIN_THREAD | ROW_IDLE_THREAD)) != ROW_PLAIN_THREAD))
            continue;
        const double work = search->key ? tally->measures[MEASURE_WORK_TIME]
                                        : tally_declared(tally, search->cpu_time);
        search->busiest = work > search->most ? rank->threads[i].thread : search->busiest;
        search->most = fmax(search->most, work);
        search->sum += work;
        search->count++;
    }
}

static bool busiest_thread(const struct inquiry *inquiry)
{
    const struct summary *summary = inquiry->summary;
    struct thread_search search = {.key = inquiry->key,
                                   .cpu_time = summary_find_measure(summary, "cpu_time"),
                                   .rank = inquiry->key
                                               ? summary->tallies[inquiry->key].marks.busiest_rank
                                               : rank_with(inquiry, "plain_imbalance_time")};
    results_visit_ranks(query_results(inquiry->query), node_of(summary, search.rank),
                        compare_threads, &search);
    const bool stands_out = search.most > 1.1 * search.sum / search.count;
    if (stands_out && asks_for(inquiry, ""))
        text_addf(inquiry->out, summary->member_count > 1 ? "%u of rank %d" : "%u", search.busiest,
                  search.rank);
    else if (stands_out)
        write_figure(inquiry, asks_for(inquiry, "work") ? search.most : search.sum / search.count,
                     "s");
    return !*inquiry->aspect || is_one_of(inquiry->aspect, "work mean");
}

static const struct {
    const char *subject;
    bool (*write)(const struct inquiry *inquiry);
} clues[] = {
    {"mpi_site", mpi_site},   {"lock_site", lock_site},
    {"late_site", late_site}, {"busiest_rank", busiest_rank},
    {"slow_node", slow_node}, {"busiest_thread", busiest_thread},
    {"crowd", crowd},         {"file", file},
};

bool clue_write(struct query *query, size_t key, const char *name, struct text *out)
{
    const size_t length = strcspn(name, ".");
    const struct inquiry inquiry = {query, results_summary(query_results(query)), key,
                                    name + length + (name[length] != 0), out};
    for (size_t i = 0; i < COUNT_OF(clues); i++)
        if (strlen(clues[i].subject) == length && starts_with(name, clues[i].subject))
            return query_keys(query) != &inquiry.summary->regions || clues[i].write(&inquiry);
    char *measure = must_strndup(name, length);
    const bool is_known =
        query_keys(query) == &inquiry.summary->regions && write_holder(&inquiry, measure);
    free(measure);
    return is_known;
}
