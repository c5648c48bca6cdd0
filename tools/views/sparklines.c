#include "tools/views/sparklines.h"

#include "tools/query/interval_table.h"
#include "tools/query/split.h"
#include "tools/views/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LABEL_WIDTH = 22,
    TOP_WIDTH = 10,
    MOST_BARS = 200,
    /* The brief form is not worth reading every rank's file for, past this. */
    BRIEF_MOST_RANKS = 256,
    BRIEF_REGIONS = 2,
    LEAST_CALLS = 5,
};
#define BRIEF_LEAST_SECONDS 0.25
#define BRIEF_LEAST_SHARE 0.1
#define LEAST_SHARE 0.005

struct chart {
    const struct page *page;
    struct query *query;
    size_t bars;
    double start, end;
};

/* A bar is the ratio of two sums over its stretch of the run. */
struct fraction {
    double above, below;
};

struct line {
    const char *label, *unit;
    size_t region;
    struct fraction (*read)(struct query *query, const struct query_row *row, const void *what);
    const void *what;
};

static double number_of(struct query *query, const struct query_row *row, const void *quantity)
{
    const struct value value = query_value(query, row, quantity);
    return value.quality == QUALITY_UNAVAILABLE ? NAN : value.number;
}

static double length_of(const struct query *query, const struct query_row *row)
{
    return query_place(query, row->key).end - query_place(query, row->key).start;
}

static struct fraction as_level(struct query *query, const struct query_row *row,
                                const void *quantity)
{
    return (struct fraction){number_of(query, row, quantity) * length_of(query, row),
                             length_of(query, row)};
}

static struct fraction as_rate(struct query *query, const struct query_row *row,
                               const void *quantity)
{
    return (struct fraction){number_of(query, row, quantity), length_of(query, row)};
}

static struct fraction as_part(struct query *query, const struct query_row *row, const void *part)
{
    const struct split split = split_of(query, row);
    return (struct fraction){split.parts[(const struct split_part *)part - split_parts],
                             split.total};
}

static struct fraction per_call(struct query *query, const struct query_row *row,
                                const void *threads)
{
    return (struct fraction){query_measure(query, row, MEASURE_TIME),
                             query_measure(query, row, MEASURE_CALLS) / *(const double *)threads};
}

static void add_fraction(struct fraction *sum, struct fraction more, double share)
{
    sum->above += share * more.above;
    sum->below += share * more.below;
}

static void fill_bars(const struct chart *chart, const struct line *line, double *bars)
{
    struct fraction sums[MOST_BARS] = {{0}};
    const double step = (chart->end - chart->start) / (double)chart->bars;
    for (size_t key = 1; key < query_keys(chart->query)->count; key++) {
        const struct key_place place = query_place(chart->query, key);
        if (place.region != line->region)
            continue;
        const struct fraction own =
            line->read(chart->query, &query_rows(chart->query)[key], line->what);
        for (size_t bar = 0; !isnan(own.above + own.below) && bar < chart->bars; bar++) {
            const double from = chart->start + (double)bar * step;
            const double overlap = (fmin(place.end, from + step) - fmax(place.start, from)) /
                                   (place.end - place.start);
            if (overlap > 0 && place.end > place.start)
                add_fraction(&sums[bar], own, overlap);
        }
    }
    /* A call is counted where it begins, so one bar's few say little about their length. */
    const double least = line->read == per_call ? LEAST_CALLS : 0;
    for (size_t bar = 0; bar < chart->bars; bar++) {
        struct fraction sum = sums[bar];
        for (size_t apart = 1; sums[bar].above > 0 && sum.below < least && apart < chart->bars;
             apart++) {
            if (bar >= apart)
                add_fraction(&sum, sums[bar - apart], 1);
            if (bar + apart < chart->bars)
                add_fraction(&sum, sums[bar + apart], 1);
        }
        bars[bar] = sum.below > 0 ? sum.above / sum.below : NAN;
    }
}

static void print_line(const struct chart *chart, struct line line)
{
    static const char *const heights[] = {"_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double bars[MOST_BARS], top = 0;
    fill_bars(chart, &line, bars);
    for (size_t bar = 0; bar < chart->bars; bar++)
        top = fmax(top, bars[bar]);
    if (!(top > 0 && isfinite(top)))
        return;
    print_fitted(chart->page, line.label, LABEL_WIDTH);
    fputc(' ', chart->page->stream);
    for (size_t bar = 0; bar < chart->bars; bar++)
        fputs(isnan(bars[bar]) ? " " : heights[lrint(8 * fmax(0, bars[bar]) / top)],
              chart->page->stream);
    fprintf(chart->page->stream, " %*s\n", TOP_WIDTH, figure_of(top, line.unit).text);
}

static void print_parts(const struct chart *chart, double least_share)
{
    const struct split whole = split_of(chart->query, query_rows(chart->query));
    for (size_t i = 0; i < SPLIT_PARTS; i++)
        if (whole.parts[i] > least_share * whole.total)
            print_line(chart, (struct line){split_parts[i].label, "fraction", 0, as_part,
                                            &split_parts[i]});
}

static void print_declared(const struct chart *chart, const char *label, const char *name,
                           bool is_rate)
{
    const struct quantity quantity = {.name = name, .measure = MEASURE_DECLARED};
    print_line(chart, (struct line){label, is_rate ? "bytes/s" : "bytes", 0,
                                    is_rate ? as_rate : as_level, &quantity});
}

static void print_counted(const struct chart *chart)
{
    const struct quantities *quantities = query_quantities(chart->query);
    for (const struct quantity *quantity = quantities->items;
         quantity < quantities->items + quantities->count; quantity++) {
        const bool adds_up = quantity->event || is_one_of(quantity->unit, "events s ns");
        if (quantity->was_requested && (quantity->tags & TAG_GRID))
            print_line(chart, (struct line){quantity->name,
                                            !adds_up                           ? quantity->unit
                                            : strcmp(quantity->unit, "s") == 0 ? ""
                                                                               : "1/s",
                                            0, adds_up ? as_rate : as_level, quantity});
    }
}

/* The time of one call is worth a line only if there are many. */
static void print_region(const struct chart *chart, size_t key, bool is_brief)
{
    const size_t region = query_place(chart->query, key).region;
    const double *whole = results_summary(query_results(chart->query))->tallies[region].measures;
    const struct quantity time = quantity_of_measure(MEASURE_TIME);
    const bool repeats = whole[MEASURE_CALLS] >= 20 * whole[MEASURE_THREADS];
    char *label = key_label(chart->query, key), *each = must_format("%s, a call", label);
    if (!is_brief || !repeats)
        print_line(chart, (struct line){label, "fraction", region, as_rate, &time});
    if (repeats)
        print_line(chart, (struct line){each, "s", region, per_call, &whole[MEASURE_THREADS]});
    free(each);
    free(label);
}

static int by_self_time(const void *left, const void *right, void *query)
{
    const struct tally *tallies = results_summary(query_results(query))->tallies;
    return ORDER_BY(
        tallies[query_place(query, *(const size_t *)right).region].measures[MEASURE_SELF_TIME],
        tallies[query_place(query, *(const size_t *)left).region].measures[MEASURE_SELF_TIME]);
}

static double share_of(const struct query *query, size_t key)
{
    const struct tally *tallies = results_summary(query_results(query))->tallies;
    return tallies[query_place(query, key).region].measures[MEASURE_TIME] /
           tallies[0].measures[MEASURE_TIME];
}

/* Every interval has the same regions, after the program. */
static void print_regions(const struct chart *chart, size_t most, bool is_brief)
{
    size_t *keys = NULL, count = 0;
    for (size_t key = 2;
         key < query_keys(chart->query)->count && query_place(chart->query, key).region; key++)
        if (query_wants(chart->query, key) &&
            (!is_brief || share_of(chart->query, key) > BRIEF_LEAST_SHARE))
            *APPEND(keys, count) = key;
    if (count)
        qsort_r(keys, count, sizeof *keys, by_self_time, chart->query);
    for (size_t i = 0; i < count && i < most; i++)
        print_region(chart, keys[i], is_brief);
    free(keys);
}

static struct chart begin_chart(const struct page *page, struct query *query)
{
    const size_t room = page->width - LABEL_WIDTH - TOP_WIDTH - 2;
    const struct chart chart = {page, query, room < MOST_BARS ? room : MOST_BARS,
                                query_place(query, 1).start, query_place(query, 0).end};
    fputc('\n', page->stream);
    page_style(page, STYLE_BOLD);
    fprintf(page->stream, "%-*s", LABEL_WIDTH, "Over time");
    page_style(page, STYLE_FAINT);
    fprintf(page->stream, " %-10s%*s %*s", figure_of(chart.start, "s").text, (int)chart.bars - 10,
            figure_of(chart.end, "s").text, TOP_WIDTH, "tallest");
    page_style(page, STYLE_PLAIN);
    fputc('\n', page->stream);
    return chart;
}

void print_intervals(const struct page *page, struct query *intervals)
{
    const struct chart chart = begin_chart(page, intervals);
    print_parts(&chart, LEAST_SHARE);
    print_declared(&chart, "memory", "peak_memory", false);
    print_declared(&chart, "read", "read_bytes", true);
    print_declared(&chart, "written", "written_bytes", true);
    print_counted(&chart);
    print_regions(&chart, page->listing.top ? page->listing.top : SIZE_MAX, false);
}

void print_course(const struct page *page, struct query *regions)
{
    struct results *results = query_results(regions);
    struct query_request request = *query_request(regions);
    struct error ignored;
    request.table = &table_of_intervals;
    if (results_summary(results)->member_count > BRIEF_MOST_RANKS ||
        !(results_total(results, MEASURE_TIME) > BRIEF_LEAST_SECONDS) ||
        !(split_of(regions, query_rows(regions)).total > 0))
        return;
    struct query *intervals = query_open(results, &request, &ignored);
    if (!intervals)
        return;
    const struct chart chart = begin_chart(page, intervals);
    print_parts(&chart, BRIEF_LEAST_SHARE);
    print_declared(&chart, "memory", "peak_memory", false);
    print_regions(&chart, BRIEF_REGIONS, true);
    query_close(intervals);
}
