/* inst compare. Only one input is open at a time, so CSV and JSON read each a second time. */
#include "support/names.h"
#include "tools/commands/querying.h"
#include "tools/query/keys.h"
#include "tools/support/files.h"
#include "tools/views/compare/study_page.h"
#include "tools/views/compare/study_records.h"
#include "tools/views/compare/study_text.h"

#include <stdlib.h>
#include <string.h>

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_HTML, FORMAT_COUNT };

/* Where a run came from. */
struct run_input {
    size_t operand, launch;
};

struct job {
    const struct options *options;
    enum format format;
    struct limit *limits;
    size_t limit_count;
    struct run_input *origins; /* in the order of adding */
    size_t origin_count;
    struct inputs *inputs; /* the open one, and its operand */
    size_t operand;
    enum status failure;
    struct error error;
};

static bool read_options(struct job *job)
{
    static const char *const formats[FORMAT_COUNT] = {"text", "csv", "json", "html"};
    const struct options *options = job->options;
    const char *ending = options->output ? strrchr(options->output, '.') : NULL;
    const char *format = options->format ? options->format : ending ? ending + 1 : "";
    job->format = FORMAT_COUNT - 1;
    while (job->format != FORMAT_TEXT && !names_match(formats[job->format], format))
        job->format--;
    if (options->format && !names_match(formats[job->format], format))
        return fail(&job->error, "--format takes one of text, csv, json, html, not '%s'", format);
    if (options->output &&
        (ends_with(options->output, JOURNAL_SUFFIX) || store_recognize(options->output)))
        return fail(&job->error, "%s holds results; a comparison must not replace it",
                    options->output);
    for (size_t i = 0; i < options->limits.count; i++) {
        struct limit *limit = APPEND(job->limits, job->limit_count);
        limit->name = limit_parse(options->limits.items[i], &limit->percent, &job->error);
        if (!limit->name)
            return false;
    }
    return true;
}

static bool open_input(struct job *job, size_t operand)
{
    if (job->inputs && job->operand == operand)
        return true;
    inputs_close(job->inputs);
    job->operand = operand;
    job->inputs = inputs_open(&(struct strings){job->options->operands.items + operand, 1}, NULL,
                              &job->error);
    return job->inputs != NULL;
}

static struct query *open_run(struct job *job, struct run_input origin)
{
    const struct query_request request = request_from_options(job->options);
    if (!open_input(job, origin.operand))
        return NULL;
    if (origin.launch >= job->inputs->launch_count) {
        fail(&job->error, "%s changed while it was read",
             job->options->operands.items[origin.operand]);
        return NULL;
    }
    struct results *results = results_open(job->inputs, origin.launch, &job->error);
    struct query *query = results ? query_open(results, &request, &job->error) : NULL;
    if (results && !query) {
        job->failure = STATUS_USAGE;
        results_close(results);
    }
    return query;
}

static void close_run(struct query *query)
{
    struct results *results = query ? query_results(query) : NULL;
    query_close(query);
    results_close(results);
}

/* Each launch of the input is a run. */
static bool add_input(struct job *job, struct comparison *comparison, size_t operand)
{
    char *name = must_strdup(job->options->operands.items[operand]);
    for (size_t length = strlen(name); length > 1 && name[length - 1] == '/';)
        name[--length] = '\0';
    bool ok = open_input(job, operand);
    for (size_t launch = 0; ok && launch < job->inputs->launch_count; launch++) {
        if (job->inputs->launches[launch].is_side_process)
            continue;
        const struct run_input origin = {operand, launch};
        struct query *query = open_run(job, origin);
        ok = query != NULL;
        if (ok) {
            comparison_add(comparison, query, name);
            *APPEND(job->origins, job->origin_count) = origin;
        }
        close_run(query);
    }
    for (size_t i = 0; job->inputs && i < job->inputs->problems.count; i++)
        if (ok || strcmp(job->inputs->problems.items[i], job->error.text) != 0)
            complain(STATUS_DONE, "%s", job->inputs->problems.items[i]);
    free(name);
    return ok;
}

static bool has_wanted_region(struct job *job, const struct comparison *comparison)
{
    for (size_t region = 0; region < comparison->tree.count; region++)
        if (comparison->regions[region].is_wanted)
            return true;
    return keys_have_match(&comparison->tree, job->options->region, &job->error);
}

static struct study *make_study(struct job *job, struct comparison *comparison)
{
    for (size_t operand = 0; operand < job->options->operands.count; operand++)
        if (!add_input(job, comparison, operand))
            return NULL;
    if (comparison->run_count < 2) {
        job->failure = STATUS_USAGE;
        fail(&job->error, "comparing takes two runs or more; inst report shows one");
        return NULL;
    }
    if (!has_wanted_region(job, comparison))
        return NULL;
    comparison_finish(comparison);
    struct study *study = study_create(comparison, &job->error);
    job->failure = study ? STATUS_FAILED : STATUS_USAGE;
    return study;
}

static bool write_all_records(struct job *job, const struct study *study, FILE *stream)
{
    const struct comparison *comparison = study->comparison;
    struct record_writer writer;
    bool ok = true;
    study_records_begin(&writer, stream, job->format == FORMAT_JSON, study);
    for (size_t run = 0; ok && run < comparison->run_count; run++) {
        struct query *query = open_run(job, job->origins[comparison->runs[run].added]);
        ok = query && study_records_add(&writer, study, run, query, &job->error);
        close_run(query);
    }
    writer_end(&writer);
    return ok;
}

static bool write_study(struct job *job, const struct study *study)
{
    struct output output;
    struct error closing;
    if (!output_open(&output, job->options->output, &job->error))
        return false;
    struct page page = page_for(output.stream);
    page.listing.top = job->options->top;
    bool ok = true;
    if (job->format == FORMAT_TEXT)
        print_study(&page, study);
    else if (job->format == FORMAT_HTML)
        write_study_page(&page, study);
    else
        ok = write_all_records(job, study, output.stream);
    if (!output_close(&output, ok, &closing) && ok)
        ok = fail(&job->error, "%s", closing.text);
    return ok;
}

/* What the output has no place for, or what would go unseen in it, is said on standard error. */
static enum status announce(const struct job *job, const struct study *study)
{
    const bool is_on_screen = job->format == FORMAT_TEXT && !job->options->output;
    const struct gate *gate = &study->gate;
    fflush(stdout);
    for (size_t i = 0; job->format == FORMAT_CSV && i < study->comparison->notes.count; i++)
        complain(STATUS_DONE, "%s", study->comparison->notes.items[i]);
    for (size_t i = 0; i < gate->count; i++)
        if (!is_on_screen || gate->verdicts[i].outcome == OUTCOME_UNCHECKED)
            complain(STATUS_DONE, "%s", gate->verdicts[i].text);
    return gate->outcome == OUTCOME_PASSED      ? STATUS_DONE
           : gate->outcome == OUTCOME_REGRESSED ? STATUS_REGRESSION
                                                : STATUS_FAILED;
}

enum status compare_command(const struct options *options)
{
    struct job job = {.options = options};
    const bool is_understood = read_options(&job);
    job.failure = is_understood ? STATUS_FAILED : STATUS_USAGE;
    struct comparison *comparison =
        comparison_create(&(struct comparison_request){options->weak, job.limits, job.limit_count});
    struct study *study = is_understood ? make_study(&job, comparison) : NULL;
    const enum status status = study && write_study(&job, study)
                                   ? announce(&job, study)
                                   : complain(job.failure, "%s", job.error.text);
    study_destroy(study);
    comparison_destroy(comparison);
    inputs_close(job.inputs);
    for (size_t i = 0; i < job.limit_count; i++)
        free(job.limits[i].name);
    free(job.limits);
    free(job.origins);
    return status;
}
