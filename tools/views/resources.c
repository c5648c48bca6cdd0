#include "tools/views/resources.h"

#include "tools/query/split.h"

#include <math.h>
#include <stdlib.h>

enum { LABEL_WIDTH = 20, BAR_WIDTH = 40, TENTHS = 1000 };
#define LEAST_SHARE 0.005

/* Hamilton's method of largest remainders, so that what is printed adds up to 100%. */
static void round_to_tenths(const double *seconds, size_t count, double total, int32_t *tenths)
{
    int32_t left = TENTHS;
    for (size_t i = 0; i < count; i++)
        left -= tenths[i] = (int32_t)(TENTHS * fmax(0, seconds[i]) / total);
    for (; left > 0; left--) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++)
            if (TENTHS * seconds[i] / total - tenths[i] >
                TENTHS * seconds[best] / total - tenths[best])
                best = i;
        tenths[best]++;
    }
}

static void print_part(const struct page *page, const char *label, double seconds, int32_t tenths)
{
    if (isnan(seconds)) {
        fprintf(page->stream, "%-*s %6s\n", LABEL_WIDTH, label, "n/a");
        return;
    }
    fprintf(page->stream, "%-*s %5.1f%% %9s", LABEL_WIDTH, label, tenths / 10.0,
            figure_of(seconds, "s").text);
    for (int32_t i = 0; i < (tenths * BAR_WIDTH + TENTHS / 2) / TENTHS; i++)
        fputs(i ? "█" : "  █", page->stream);
    fputc('\n', page->stream);
}

static void print_split(const struct page *page, struct query *query, const struct split *split)
{
    const double threads = query_measure(query, query_rows(query), MEASURE_THREADS);
    double seconds[SPLIT_PARTS + 1];
    int32_t tenths[SPLIT_PARTS + 1];
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        seconds[i] = split->parts[i];
    seconds[SPLIT_PARTS] = split->unknown;
    round_to_tenths(seconds, COUNT_OF(seconds), split->total, tenths);
    char *heading = threads > 1
                        ? must_format("Where the time went, over %.0f working threads", threads)
                        : must_strdup("Where the time went");
    print_heading(page, heading);
    free(heading);
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        print_part(page, split_parts[i].label, seconds[i], tenths[i]);
    if (isnan(seconds[SPLIT_PARTS - 1])) {
        print_part(page, "queued or asleep", split->unknown, tenths[SPLIT_PARTS]);
        print_wrapped(
            page, 0, 2,
            "The two cannot be told apart without the threads' schedstat files in /proc.");
    }
}

void print_resources(const struct page *page, struct query *query)
{
    const struct split split = split_of(query, query_rows(query));
    struct strings remarks = {0};
    if (!(split.total > 0))
        return;
    print_split(page, query, &split);
    remarks_on_unseen(query_results(query), &remarks);
    remarks_on_resources(query_results(query), &remarks);
    for (size_t i = 0; i < remarks.count; i++)
        print_wrapped(page, 0, 2, "%s", remarks.items[i]);
    strings_clear(&remarks);
}

void print_resources_briefly(const struct page *page, struct query *query,
                             const struct query_row *row)
{
    const struct split split = split_of(query, row);
    const double peak = declared_number(query, row, "peak_memory");
    struct text sentence = {0};
    if (!(split.total > 0))
        return;
    text_addf(&sentence, "CPU time %s",
              figure_of(declared_number(query, row, "cpu_time"), "s").text);
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        if (split.parts[i] > LEAST_SHARE * split.total &&
            !(query_marks(query, row).flags & ROW_IDLE_THREAD))
            text_addf(&sentence, "; %s %s", split_parts[i].label,
                      figure_of(split.parts[i] / split.total, "fraction").text);
    if (!isnan(peak))
        text_addf(&sentence, "; peak memory %s", figure_of(peak, "bytes").text);
    print_wrapped(page, 0, 2, "%s", sentence.data);
    free(sentence.data);
}
