/* inst report */
#include "support/names.h"
#include "tools/commands/querying.h"
#include "tools/query/call_table.h"
#include "tools/query/file_table.h"
#include "tools/query/interval_table.h"
#include "tools/query/keys.h"
#include "tools/query/sample_table.h"
#include "tools/query/stack_table.h"
#include "tools/support/files.h"
#include "tools/views/grid.h"
#include "tools/views/html/html.h"
#include "tools/views/lists.h"
#include "tools/views/records.h"
#include "tools/views/sampled.h"
#include "tools/views/sections.h"
#include "tools/views/source.h"
#include "tools/views/sparklines.h"
#include "tools/views/stacks.h"
#include "tools/views/text.h"

#include <stdlib.h>
#include <string.h>

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML, FORMAT_FOLDED };
enum { DEFAULT_SAMPLED_ROWS = 25 };

/* What --by takes. Those with a keying are of samples, and those with neither that nor a table are
 * of regions. */
static const struct level {
    const char *name;
    enum grouping group_by;
    uint32_t fields; /* that its records add */
    const struct site_keying *keying;
    const struct table_type *table;
    void (*print)(const struct page *page, struct query *query); /* goes with `table` */
} levels[] = {
    {.name = "region"},
    {.name = "node", .group_by = GROUP_BY_NODE},
    {.name = "rank", .group_by = GROUP_BY_RANK},
    {.name = "thread", .group_by = GROUP_BY_THREAD, .fields = WITH(THREAD_NAME)},
    {.name = "interval",
     .fields = WITH(START) | WITH(END),
     .table = &table_of_intervals,
     .print = print_intervals},
    {.name = "file", .fields = WITH(FILE), .table = &table_of_files, .print = print_files},
    {.name = "site", .fields = WITH(FUNCTION), .table = &table_of_sites, .print = print_sites},
    {.name = "size", .fields = WITH(SIZE), .table = &table_of_sizes, .print = print_sizes},
    {.name = "peer", .fields = WITH(PEER), .table = &table_of_peers, .print = print_peers},
    {.name = "stack", .table = &table_of_stacks, .print = print_stacks},
    {.name = "module", .keying = &by_module},
    {.name = "function", .keying = &by_function},
    {.name = "line", .keying = &by_line},
};

struct report {
    const struct options *options;
    const struct level *level;
    enum format format;
    struct inputs *inputs;
    struct output output;
    struct page page;
    struct record_writer writer;
    bool has_begun;
    enum status failure;
    struct error error;
};

static bool choose(const char *option, const char *given, const char *choices, uint32_t *chosen,
                   struct error *error)
{
    struct strings names = {0};
    strings_split(&names, choices, " ");
    *chosen = 0;
    while (given && *chosen < names.count && !names_match(names.items[*chosen], given))
        ++*chosen;
    const bool ok = *chosen < names.count;
    char *listed = strings_join(&names, ", ");
    if (!ok)
        fail(error, "%s takes one of %s, not '%s'", option, listed, given);
    free(listed);
    strings_clear(&names);
    return ok;
}

static bool choose_level(struct report *report)
{
    const char *by = report->options->by               ? report->options->by
                     : report->format == FORMAT_FOLDED ? "stack"
                                                       : NULL;
    struct text names = {0};
    uint32_t chosen;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        text_addf(&names, "%s ", levels[i].name);
    const bool ok = choose("--by", by, names.data, &chosen, &report->error);
    report->level = &levels[ok ? chosen : 0];
    free(names.data);
    return ok;
}

static bool read_options(struct report *report)
{
    const struct options *options = report->options;
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    const char *format = options->format                                           ? options->format
                         : ending && is_one_of(ending, ".csv .json .html .folded") ? ending + 1
                                                                                   : NULL;
    if (!choose("--format", format, "text csv json html folded", &report->format, &report->error) ||
        !choose_level(report))
        return false;
    if (report->format == FORMAT_FOLDED && report->level->table != &table_of_stacks)
        return fail(&report->error, "--format folded is for call stacks; leave out --by");
    if (options->assembly && !options->source)
        return fail(&report->error, "--asm needs --source FUNCTION");
    if (options->source && report->format != FORMAT_TEXT)
        return fail(&report->error,
                    "--source is for text; --by line gives the same counts in other formats");
    if (options->source && options->no_source)
        return fail(&report->error, "--source shows source text; leave out --no-source");
    if (options->output &&
        (ends_with(options->output, JOURNAL_SUFFIX) || store_recognize(options->output)))
        return fail(&report->error, "%s holds results; a report must not replace it",
                    options->output);
    return true;
}

static void print_sampled(const struct report *report, struct query *query, struct query *regions)
{
    const struct page *page = &report->page;
    const struct query_request request =
        request_for_stacks(query_request(regions), &table_of_stacks);
    struct error ignored;
    struct query *stacks = report->level->keying == &by_function
                               ? query_open(query_results(query), &request, &ignored)
                               : NULL;
    if (query_request(query)->table == &table_of_samples)
        print_samples(page, query, page->listing.top ? page->listing.top : DEFAULT_SAMPLED_ROWS,
                      true);
    if (stacks)
        print_functions(page, stacks);
    print_coverage(page, query);
    print_legend(page);
    query_close(stacks);
}

static struct query_request request_for_level(const struct level *level,
                                              const struct query *regions)
{
    const struct summary *summary = results_summary(query_results(regions));
    struct query_request request = *query_request(regions);
    request.table = level->table;
    return level->table == &table_of_stacks ? request_for_stacks(&request, level->table)
           : level->keying == &by_function && !summary->has_samples && summary->stacks.frames.count
               ? request_for_stacks(&request, &table_of_stack_tops)
           : level->keying ? request_for_samples(&request, level->keying)
                           : request;
}

static bool write_view(struct report *report, struct query *query, struct query *regions)
{
    const struct page *page = &report->page;
    const bool is_sampled = query_is_sampled(query);
    if (report->format == FORMAT_TEXT && query != regions)
        print_header(page, query_results(query));
    if (report->format == FORMAT_TEXT && report->has_begun)
        fputc('\n', page->stream);
    else if ((report->format == FORMAT_CSV || report->format == FORMAT_JSON) && !report->has_begun)
        writer_begin(&report->writer, page->stream, report->format == FORMAT_JSON,
                     report->level->fields);
    report->has_begun = true;
    if (report->format == FORMAT_HTML) {
        write_html(page, query, !report->options->no_source);
    } else if (report->format == FORMAT_FOLDED) {
        print_folded(page, query);
    } else if (report->format != FORMAT_TEXT) {
        write_records(&report->writer, query, regions);
    } else if (report->level->print) {
        report->level->print(page, query);
        print_legend(page);
    } else if (is_sampled) {
        print_sampled(report, query, regions);
    } else {
        report->failure = STATUS_USAGE;
        return print_report(page, query, &report->error);
    }
    return true;
}

static bool report_query(struct report *report, struct query *regions)
{
    const struct options *options = report->options;
    struct results *results = query_results(regions);
    if (!keys_have_match(query_keys(regions), options->region, &report->error))
        return false;
    if (options->source)
        return print_source(&report->page, results, query_request(regions), options->source,
                            options->assembly, &report->error);
    const struct level *level = report->level;
    if ((!level->keying && !level->table) || report->format == FORMAT_HTML)
        return write_view(report, regions, regions);
    const struct query_request request = request_for_level(level, regions);
    struct query *query = query_open(results, &request, &report->error);
    const bool ok = query && write_view(report, query, regions);
    query_close(query);
    return ok;
}

static bool report_launch(struct report *report, size_t launch)
{
    struct query_request request = request_from_options(report->options);
    request.group_by = report->level->group_by;
    struct results *results = results_open(report->inputs, launch, &report->error);
    struct query *regions = results ? query_open(results, &request, &report->error) : NULL;
    report->failure = results && !regions ? STATUS_USAGE : STATUS_FAILED;
    const bool ok = regions && report_query(report, regions);
    query_close(regions);
    results_close(results);
    return ok;
}

static bool report_launches(struct report *report)
{
    const struct options *options = report->options;
    if (options->launch || options->source || report->format == FORMAT_HTML) {
        const size_t launch = pick_launch(report->inputs, options, &report->error);
        return launch != NO_INDEX && report_launch(report, launch);
    }
    /* One launch that cannot be shown does not hide the others. */
    size_t shown = 0;
    for (size_t launch = 0; launch < report->inputs->launch_count; launch++) {
        if (report_launch(report, launch))
            shown++;
        else if (report->failure == STATUS_USAGE || report->inputs->launch_count == 1)
            return false;
        else
            complain(STATUS_DONE, "launch %s: %s", report->inputs->launches[launch].id,
                     report->error.text);
    }
    return shown || fail(&report->error, "no launch could be shown");
}

enum status report_command(const struct options *options)
{
    struct report report = {.options = options, .failure = STATUS_FAILED};
    if (!read_options(&report))
        return complain(STATUS_USAGE, "%s", report.error.text);
    report.inputs = inputs_open(&options->operands, NULL, &report.error);
    bool ok = report.inputs && output_open(&report.output, options->output, &report.error);
    if (ok) {
        report.page = page_for(report.output.stream);
        report.page.listing = (struct page_listing){options->sort, options->top, options->expand};
        ok = report_launches(&report);
        if (report.writer.stream)
            writer_end(&report.writer);
        struct error closing;
        if (!output_close(&report.output, ok, &closing) && ok) {
            report.failure = STATUS_FAILED;
            ok = fail(&report.error, "%s", closing.text);
        }
    }
    /* Not every view lists them, and they may be why this one failed. */
    for (size_t i = 0; report.inputs && i < report.inputs->problems.count; i++)
        if (ok || strcmp(report.inputs->problems.items[i], report.error.text) != 0)
            complain(STATUS_DONE, "%s", report.inputs->problems.items[i]);
    inputs_close(report.inputs);
    return ok ? STATUS_DONE : complain(report.failure, "%s", report.error.text);
}
