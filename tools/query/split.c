#include "tools/query/split.h"

#include "tools/support/figure.h"

#include <math.h>
#include <stdlib.h>

/* Less unseen time than both of these is inst's own, and the kernel's for starting threads. */
#define UNSEEN_SECONDS 0.02
#define UNSEEN_SHARE 0.02
/* What a rank writes besides its files: snapshots, MPI's own, and the rest of a page. */
#define SPARE_BYTES 8e6
#define SPARE_BYTES_A_SECOND 1e4
#define SPARE_SHARE 0.1

const struct split_part split_parts[SPLIT_PARTS] = {
    {"split_computing", "computing"},
    {"split_kernel", "in the kernel"},
    {"split_mpi", "MPI"},
    {"split_openmp", "waiting in OpenMP"},
    {"split_io", "file I/O"},
    {"split_queued", "queued for a CPU"},
    {"split_asleep", "otherwise asleep"},
};

double declared_number(struct query *query, const struct query_row *row, const char *name)
{
    const struct value value =
        query_value(query, row, &(struct quantity){.name = name, .measure = MEASURE_DECLARED});
    return value.quality == QUALITY_UNAVAILABLE ? NAN : value.number;
}

struct split split_of(struct query *query, const struct query_row *row)
{
    struct split split = {0};
    bool lacks_some = false;
    for (size_t i = 0; i < SPLIT_PARTS; i++) {
        split.parts[i] = declared_number(query, row, split_parts[i].measure);
        split.total += fmax(0, split.parts[i]);
        lacks_some |= isnan(split.parts[i]);
    }
    if (lacks_some && split.total > 0)
        split.unknown = fmax(0, query_measure(query, row, MEASURE_THREAD_TIME) - split.total);
    split.total += split.unknown;
    return split;
}

static void add_sentence(struct strings *remarks, struct text *sentence)
{
    if (sentence->length) {
        text_add(sentence, ".");
        strings_add(remarks, sentence->data);
    }
    free(sentence->data);
}

static void remark_on_memory(const struct summary *summary, struct strings *remarks)
{
    const double peak = summary_total(summary, "peak_memory"),
                 summed = summary_total(summary, "summed_peak_memory"),
                 limit = summary_total(summary, "memory_limit");
    struct text sentence = {0};
    if (isnan(peak))
        return;
    text_addf(&sentence, "Peak memory: %s", figure_of(peak, "bytes").text);
    if (summary->member_count > 1)
        text_addf(&sentence, " on rank %d; all ranks' peaks add up to %s",
                  summary->tallies[0].declared[summary_find_measure(summary, "peak_memory")].rank,
                  figure_of(summed, "bytes").text);
    const size_t limit_at = summary_find_measure(summary, "memory_limit");
    if (limit > 0)
        text_addf(&sentence, ", %s of the job's limit of %s",
                  figure_of(summed / limit, "fraction").text, figure_of(limit, "bytes").text);
    else if (limit_at != NO_INDEX)
        text_addf(&sentence, "; %s", summary->declared[limit_at].absence);
    add_sentence(remarks, &sentence);
}

static void remark_on_files(const struct summary *summary, struct strings *remarks)
{
    const double read = summary_total(summary, "read_bytes"),
                 written = summary_total(summary, "written_bytes");
    struct text sentence = {0};
    if (read + written >= 0)
        text_addf(&sentence, "Files: %s read, %s written", figure_of(read, "bytes").text,
                  figure_of(written, "bytes").text);
    add_sentence(remarks, &sentence);
}

static void remark_on_unseen(const struct summary *summary, const char *measure, const char *whose,
                             struct strings *remarks)
{
    const double unseen = summary_total(summary, measure),
                 all = summary_total(summary, "cpu_time") + summary_total(summary, "children_time");
    struct text sentence = {0};
    if (unseen > UNSEEN_SECONDS && unseen > UNSEEN_SHARE * all)
        text_addf(&sentence, "Unseen: %s of CPU time, %s of all, %s", figure_of(unseen, "s").text,
                  figure_of(unseen / all, "fraction").text, whose);
    add_sentence(remarks, &sentence);
}

static void remark_on_storage(const struct results *results, struct strings *remarks)
{
    const struct summary *summary = results_summary(results);
    const double written = summary_total(summary, "written_bytes"),
                 more = summary_total(summary, "stored_bytes") - written,
                 spare = SPARE_BYTES + SPARE_BYTES_A_SECOND * results_total(results, MEASURE_TIME);
    struct text sentence = {0};
    if (more > SPARE_SHARE * written + spare * (double)summary->member_count)
        text_addf(&sentence,
                  "Unseen: the kernel stored %s more than the calls wrote, as mapped files, child "
                  "processes or small synced writes cause",
                  figure_of(more, "bytes").text);
    add_sentence(remarks, &sentence);
}

void remarks_on_unseen(const struct results *results, struct strings *remarks)
{
    remark_on_storage(results, remarks);
    remark_on_unseen(results_summary(results), "children_time",
                     "went to child processes; what they did is not in this result", remarks);
    remark_on_unseen(
        results_summary(results), "unwatched_time",
        "went to starting and ending threads, or to threads that inst could not follow", remarks);
}

void remarks_on_resources(const struct results *results, struct strings *remarks)
{
    remark_on_memory(results_summary(results), remarks);
    remark_on_files(results_summary(results), remarks);
}
