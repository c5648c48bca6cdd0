/* inst report */
#include "support/names.h"
#include "tools/files.h"
#include "tools/views/grid.h"
#include "tools/views/html/html.h"
#include "tools/views/records.h"
#include "tools/views/sampled.h"
#include "tools/views/text.h"

#include <stdlib.h>
#include <string.h>

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML };
enum { DEFAULT_SAMPLED_ROWS = 25 };

struct report {
    const struct options *options;
    enum level level;
    enum format format;
    struct inputs *inputs;
    struct output output;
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

static bool read_options(struct report *report)
{
    const struct options *options = report->options;
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    const char *format = options->format                                   ? options->format
                         : ending && is_one_of(ending, ".csv .json .html") ? ending + 1
                                                                           : NULL;
    if (!choose("--by", options->by, "region node rank thread module function line", &report->level,
                &report->error) ||
        !choose("--format", format, "text csv json html", &report->format, &report->error))
        return false;
    if (options->assembly && !options->source)
        return fail(&report->error, "--asm needs --source FUNCTION");
    if (options->source && report->format != FORMAT_TEXT)
        return fail(&report->error,
                    "--source is for text; --by line gives the same counts in other formats");
    if (options->output &&
        (ends_with(options->output, JOURNAL_SUFFIX) || store_recognize(options->output)))
        return fail(&report->error, "%s holds results; a report must not replace it",
                    options->output);
    return true;
}

static bool write_view(struct report *report, struct study *study)
{
    const struct page page = page_for(report->output.stream);
    if (report->format == FORMAT_TEXT && report->has_begun)
        fputc('\n', page.stream);
    else if ((report->format == FORMAT_CSV || report->format == FORMAT_JSON) && !report->has_begun)
        writer_begin(&report->writer, page.stream, report->format == FORMAT_JSON);
    report->has_begun = true;
    if (report->format == FORMAT_HTML) {
        write_html(page.stream, study);
    } else if (report->format != FORMAT_TEXT) {
        write_records(&report->writer, study, report->level);
    } else if (report->level > BY_THREAD) {
        print_samples(&page, study,
                      report->options->top ? report->options->top : DEFAULT_SAMPLED_ROWS, true);
        print_legend(&page);
    } else {
        report->failure = STATUS_USAGE;
        return print_report(&page, study, report->level, &report->error);
    }
    return true;
}

static bool report_launch(struct report *report, size_t launch)
{
    struct study *study =
        study_open(report->inputs, launch, report->options, &report->failure, &report->error);
    if (!study)
        return false;
    report->failure = STATUS_FAILED;
    const struct page page = page_for(report->output.stream);
    bool ok;
    if (!study_has_wanted_region(study, &report->error)) {
        ok = false;
    } else if (report->options->source) {
        ok = print_source(&page, study, &report->error);
    } else if (report->level > BY_THREAD && report->format != FORMAT_HTML) {
        struct study *sampled = sampled_study(study, report->level, &report->error);
        if (sampled && report->format == FORMAT_TEXT)
            print_header(&page, study);
        ok = sampled && write_view(report, sampled);
        study_close(sampled);
    } else {
        ok = write_view(report, study);
    }
    study_close(study);
    return ok;
}

static bool report_launches(struct report *report)
{
    const struct options *options = report->options;
    if (options->launch || options->source || report->format == FORMAT_HTML) {
        const size_t launch = study_pick_launch(report->inputs, options, &report->error);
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
