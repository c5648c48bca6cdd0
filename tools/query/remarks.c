#include "tools/query/remarks.h"

#include "tools/query/blind_spots.h"
#include "tools/query/hosts.h"
#include "tools/query/siblings.h"
#include "tools/query/signals.h"
#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANGES = 8, MOST_OF_A_KIND = 5, MOST_NAMES = 8 };

static void add_remark(struct strings *remarks, char *remark)
{
    strings_add_once(remarks, remark);
    free(remark);
}

/* Rising rank numbers, kept as "0-3, 7". */
struct rank_list {
    int64_t ranges[MOST_RANGES][2];
    size_t range_count, count, unlisted;
};

static void rank_list_add(struct rank_list *list, int64_t first, int64_t last)
{
    list->count += (size_t)(last - first + 1);
    if (list->range_count && !list->unlisted &&
        list->ranges[list->range_count - 1][1] + 1 == first) {
        list->ranges[list->range_count - 1][1] = last;
    } else if (list->range_count < MOST_RANGES) {
        list->ranges[list->range_count][0] = first;
        list->ranges[list->range_count++][1] = last;
    } else {
        list->unlisted += (size_t)(last - first + 1);
    }
}

static void remark_on_ranks(struct strings *remarks, const struct rank_list *list, const char *what)
{
    struct text text = {0};
    text_add(&text, list->count == 1 ? "rank" : "ranks");
    for (size_t i = 0; i < list->range_count; i++) {
        text_addf(&text, "%s %lld", i ? "," : "", (long long)list->ranges[i][0]);
        if (list->ranges[i][1] > list->ranges[i][0])
            text_addf(&text, "-%lld", (long long)list->ranges[i][1]);
    }
    if (list->unlisted)
        text_addf(&text, " and %zu more", list->unlisted);
    if (list->count)
        add_remark(remarks, must_format("%s: %s", text.data, what));
    free(text.data);
}

static char *describe_ending(const struct rank_record *record)
{
    switch (record->ending) {
    case ENDING_EXIT:
        return record->code ? must_format("exited with status %d", record->code)
                            : must_strdup("ended normally");
    case ENDING_SIGNAL:
        return must_format("ended by signal %d (%s)", record->code, signal_name(record->code).text);
    case ENDING_ABORT:
        return must_format("called MPI_Abort with code %d", record->code);
    case ENDING_UNFINALIZED:
        return must_format("exited with status %d without MPI_Finalize", record->code);
    case ENDING_EXEC:
        return must_strdup("replaced by another program through exec");
    default:
        return must_strdup("still running, or killed without warning (SIGKILL, a node's "
                           "failure or a bare exit system call); shown as of the last snapshot");
    }
}

static void remark_on_endings(const struct summary *summary, struct strings *remarks)
{
    struct strings endings = {0};
    struct rank_list lists[MOST_OF_A_KIND + 1] = {0};
    for (size_t i = 0; i < summary->member_count; i++) {
        const struct rank_record *record = &summary->members[i].record;
        char *ending = describe_ending(record);
        const bool has_room =
            endings.count < MOST_OF_A_KIND || strings_find(&endings, ending) < MOST_OF_A_KIND;
        rank_list_add(&lists[strings_add_once(&endings, has_room ? ending : "ended in other ways")],
                      record->rank, record->rank);
        free(ending);
    }
    for (size_t i = 0; i < endings.count; i++)
        remark_on_ranks(remarks, &lists[i], endings.items[i]);
    strings_clear(&endings);
}

static void remark_on_missing(const struct summary *summary, struct strings *remarks)
{
    struct rank_list missing = {0};
    struct strings expected = {0};
    struct text nodes = {0};
    for (size_t i = 0, next = 0; i <= summary->member_count && summary->expected_ranks; i++) {
        const int64_t rank =
            i < summary->member_count ? summary->members[i].record.rank : summary->expected_ranks;
        if (rank > (int64_t)next)
            rank_list_add(&missing, (int64_t)next, rank - 1);
        next = (size_t)rank + 1;
    }
    if (missing.count)
        hosts_expand(summary->facts[FACT_HOSTS], &expected);
    for (size_t i = 0, named = 0; i < expected.count; i++)
        if (!summary_has_host(summary, expected.items[i]) && named++ <= MOST_NAMES)
            text_addf(&nodes, "%s%s", named == 1 ? "; no results from node " : ", ",
                      named > MOST_NAMES ? "and more" : expected.items[i]);
    char *what = must_format("missing%s", nodes.data ? nodes.data : ", with no result file");
    remark_on_ranks(remarks, &missing, what);
    free(what);
    free(nodes.data);
    strings_clear(&expected);
}

static void remark_on_siblings(const struct results *results, struct strings *remarks)
{
    const struct summary *summary = results_summary(results);
    char *command = (int64_t)summary->member_count < summary->expected_ranks
                        ? command_merging_siblings(results)
                        : NULL;
    if (command)
        add_remark(remarks,
                   must_format("other folders hold more of this launch; run: %s", command));
    free(command);
}

static void remark_on_open_regions(const struct summary *summary, struct strings *remarks)
{
    for (size_t region = 0, shown = 0; region < summary->regions.count; region++) {
        const struct marks *marks = &summary->tallies[region].marks;
        if (!marks->open_threads)
            continue;
        if (shown++ == MOST_OF_A_KIND) {
            strings_add(remarks, "more threads were in other regions; see --by thread");
            return;
        }
        char *others = marks->open_threads > 1
                           ? must_format(" and %u more were", marks->open_threads - 1)
                           : must_strdup(" was");
        add_remark(remarks,
                   must_format("rank %d thread %u%s in %s", marks->open_rank, marks->open_thread,
                               others, summary->regions.items[region].name));
        free(others);
    }
}

static void remark_on_end(const struct results *results, bool with_places, struct strings *remarks)
{
    const struct summary *summary = results_summary(results);
    const struct strings *problems = &results_inputs(results)->problems;
    bool is_plain = true;
    for (size_t i = 0; i < summary->member_count; i++)
        is_plain &= summary->members[i].record.ending == ENDING_EXIT &&
                    summary->members[i].record.code == 0;
    if (!is_plain)
        remark_on_endings(summary, remarks);
    remark_on_missing(summary, remarks);
    remark_on_siblings(results, remarks);
    if (with_places)
        remark_on_open_regions(summary, remarks);
    for (size_t i = 0; i < problems->count && i < MOST_OF_A_KIND; i++)
        strings_add(remarks, problems->items[i]);
    if (problems->count > MOST_OF_A_KIND)
        add_remark(remarks, must_format("%zu more files could not be read",
                                        problems->count - MOST_OF_A_KIND));
}

void remarks_on_ending(const struct results *results, struct strings *remarks)
{
    remark_on_end(results, true, remarks);
}

void remarks_on_exits(const struct results *results, struct strings *remarks)
{
    remark_on_end(results, false, remarks);
}

static void remark_on_outliers(const struct summary *summary, struct strings *remarks)
{
    const double run = summary->tallies[0].measures[MEASURE_ACTIVE_TIME];
    double *busy = must_alloc(summary->member_count, sizeof *busy);
    size_t known = 0;
    for (size_t i = 0; i < summary->member_count; i++)
        if (!isnan(summary->members[i].busy_time))
            busy[known++] = summary->members[i].busy_time;
    const double typical = median(busy, known);
    struct rank_list slow = {0};
    for (size_t i = 0; known > 2 && run > 0.05 && i < summary->member_count; i++)
        if (summary->members[i].busy_time > typical + 0.15 * run)
            rank_list_add(&slow, summary->members[i].record.rank, summary->members[i].record.rank);
    char *what = must_format("up to %s of work outside MPI, where the median rank has %s",
                             figure_of(known ? busy[known - 1] : NAN, "s").text,
                             figure_of(typical, "s").text);
    remark_on_ranks(remarks, &slow, what);
    double excess;
    const size_t node = summary_slow_node(summary, &excess);
    if (excess > 0.1 * run && run > 0.05)
        add_remark(
            remarks,
            must_format(
                "node %s: an outlier; all its ranks work at least %s longer than the median node's",
                summary->nodes.items[node], figure_of(excess, "s").text));
    free(what);
    free(busy);
}

static double cpu_time(const struct results *results)
{
    return summary_total(results_summary(results), "cpu_time");
}

void remarks_on_table(const struct query *query, struct strings *remarks)
{
    const struct strings *notes = &query_table(query)->notes;
    for (size_t i = 0; i < notes->count; i++)
        strings_add(remarks, notes->items[i]);
}

/* For results of format 1, which did not follow every thread. */
static void remark_on_unwatched(const struct results *results, struct strings *remarks)
{
    const double unwatched = summary_total(results_summary(results), "unwatched_time");
    if (isnan(summary_total(results_summary(results), "children_time")) && unwatched > 0.05 &&
        unwatched > 0.1 * cpu_time(results))
        add_remark(remarks,
                   must_format(
                       "threads that entered no region, as a threaded library's do, used %s of CPU "
                       "time; they were neither counted nor sampled",
                       figure_of(unwatched, "s").text));
}

static void remark_on_work(const struct results *results, struct strings *remarks)
{
    const double work = cpu_time(results), time = results_total(results, MEASURE_TIME);
    if (!results_are_partial(results) && work < 0.005 + 0.002 * time &&
        !(summary_total(results_summary(results), "children_time") > work))
        add_remark(remarks, must_format("the program did next to no work (%s of CPU time in %s); "
                                        "was the right process measured?",
                                        figure_of(work, "s").text, figure_of(time, "s").text));
    remark_on_unwatched(results, remarks);
}

void remarks_on_run(const struct query *query, struct strings *remarks)
{
    const struct results *results = query_results(query);
    const struct summary *summary = results_summary(results);
    if (strcmp(summary->facts[FACT_ORIGIN], "synthetic") == 0)
        strings_add(remarks, "this job is synthetic: nothing in it was measured");
    remarks_on_table(query, remarks);
    remark_on_unseen_mpi(summary, remarks);
    remark_on_work(results, remarks);
    remark_on_outliers(summary, remarks);
    for (size_t i = 0; i < summary->note_count && i < MOST_NAMES; i++) {
        const struct note *note = &summary->notes[i];
        if (note->ranks == summary->member_count)
            strings_add(remarks, note->text);
        else
            add_remark(remarks, must_format("rank %d%s: %s", note->first_rank,
                                            note->ranks > 1 ? " and others" : "", note->text));
    }
}

void remarks_on_coverage(const struct query *query, struct strings *remarks)
{
    const struct summary *summary = results_summary(query_results(query));
    remarks_on_table(query, remarks);
    remark_on_unwatched(query_results(query), remarks);
    for (size_t i = 0; i < summary->note_count; i++)
        strings_add(remarks, summary->notes[i].text);
}

void remarks_on_values(struct query *query, struct strings *remarks)
{
    const struct quantities *quantities = query_quantities(query);
    struct strings causes = {0};
    struct strings *names = must_alloc(quantities->count, sizeof *names);
    for (size_t i = 0; i < quantities->count; i++) {
        const struct quantity *quantity = &quantities->items[i];
        const struct value value = query_value(query, query_rows(query), quantity);
        if (!quantity->was_requested || !value.note || (value.quality == QUALITY_EXACT))
            continue;
        char *cause = must_format(
            "%s: %s", value.quality == QUALITY_UNAVAILABLE ? " unavailable" : "", value.note);
        strings_add(&names[strings_add_once(&causes, cause)], quantity->name);
        free(cause);
    }
    for (size_t i = 0; i < causes.count; i++) {
        const size_t all = names[i].count;
        names[i].count = all > MOST_NAMES ? MOST_NAMES / 2 : all;
        char *listed = strings_join(&names[i], ", ");
        add_remark(remarks, all > MOST_NAMES ? must_format("%s and %zu more%s", listed,
                                                           all - names[i].count, causes.items[i])
                                             : must_format("%s%s", listed, causes.items[i]));
        names[i].count = all;
        strings_clear(&names[i]);
        free(listed);
    }
    strings_clear(&causes);
    free(names);
}

char *describe_size(const struct results *results)
{
    const struct summary *summary = results_summary(results);
    const double threads =
        fmax(results_total(results, MEASURE_THREADS), (double)summary->member_count);
    return must_format("%zu rank%s, %.0f thread%s on %zu node%s", summary->member_count,
                       summary->member_count == 1 ? "" : "s", threads, threads == 1 ? "" : "s",
                       summary->nodes.count, summary->nodes.count == 1 ? "" : "s");
}

char *describe_processors(const struct results *results)
{
    const struct summary *summary = results_summary(results);
    struct text text = {0};
    for (size_t i = 0; i < summary->model_count; i++)
        text_addf(&text, "%s%s (%s)", i ? ", " : "", summary->models[i].processor,
                  summary->models[i].arch);
    return text_take(&text);
}

double measuring_cost(const struct results *results)
{
    return results_total(results, MEASURE_OVERHEAD_TIME) /
           results_total(results, MEASURE_THREAD_TIME);
}
