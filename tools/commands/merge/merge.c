/* inst merge. Parts are copied as they are and summed one by one, always in the same order, so
 * memory stays flat and any number of ranks gives the same result. */
#include "support/launch.h"
#include "support/locate.h"
#include "tools/commands/cli.h"
#include "tools/commands/merge/crew.h"
#include "tools/commands/merge/dispatch.h"
#include "tools/support/files.h"
#include "tools/views/format.h"
#include "tools/views/summary.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In parts. The disk then works while they are summed, and not all at the end. */
enum { WRITE_EVERY = 8 };

struct merge {
    struct inputs *inputs;
    struct store *output;
    size_t part_count, done;
    struct dict copied;
    struct error error;
};

static void show_progress(const struct merge *merge)
{
    if (merge->part_count >= 16 && isatty(STDERR_FILENO))
        fprintf(stderr, merge->done < merge->part_count ? "\rmerging: %3zu%%" : "\r             \r",
                100 * merge->done / merge->part_count);
}

/* A piece of a split launch is stored under the id of the whole. */
static bool store_part(struct merge *merge, const struct part *part, const char *whole)
{
    struct part named = *part;
    /* What follows a dot only numbers the programs that a rank ran. */
    char *id = whole ? must_strndup(whole, strcspn(whole, ".")) : NULL;
    if (id)
        named.facts[FACT_LAUNCH] = id;
    const bool ok = store_add_part(merge->output, &named, &merge->error);
    free(id);
    return ok;
}

/* A part that is shared between launches is stored once. */
static bool merge_part(struct merge *merge, size_t launch, size_t index)
{
    const struct part_ref *ref = &merge->inputs->launches[launch].parts[index];
    const size_t key[] = {ref->file, ref->part};
    size_t *seen = dict_place(&merge->copied, key, sizeof key);
    if (*seen != NO_INDEX)
        return true;
    *seen = 0;
    const char *whole =
        ref->was_split && !merge->inputs->joined ? merge->inputs->launches[launch].id : NULL;
    struct store *from = merge->inputs->joined || whole ? NULL : inputs_store(merge->inputs, ref);
    if (from && store_copy_part(merge->output, from, ref->part, &merge->error))
        return true;
    /* If the input is at fault, this records the problem; if the output is, it fails again. */
    struct opened_part opened;
    const bool ok = !inputs_open_part(merge->inputs, launch, index, &opened) ||
                    store_part(merge, opened.part, whole);
    opened_part_close(&opened);
    return ok;
}

static bool merge_launch(struct merge *merge, struct dispatch *dispatch, size_t launch)
{
    struct launch_entry *entry = &merge->inputs->launches[launch];
    struct summary *summary = summary_create();
    bool ok = true;
    for (size_t position = 0; ok && position < entry->part_count; position++) {
        struct summary *more = dispatch_next(dispatch);
        if (more)
            summary_add(summary, more);
        summary_destroy(more);
        ok = merge_part(merge, launch, position);
        if (++merge->done % WRITE_EVERY == 0)
            store_start_writing(merge->output);
        show_progress(merge);
    }
    inputs_finish_summary(merge->inputs, launch, summary);
    ok = ok && store_add_summary(merge->output, summary, &merge->error);
    /* Many launches' summaries would take too much memory; they are read back to be printed. */
    if (merge->inputs->launch_count == 1 && summary->member_count)
        entry->ready = summary;
    else
        summary_destroy(summary);
    return ok;
}

static bool write_merged(struct merge *merge, const char *path)
{
    merge->output = store_create(path, &merge->error);
    struct dispatch *dispatch = dispatch_create(merge->inputs);
    bool ok = merge->output != NULL;
    for (size_t launch = 0; ok && launch < inputs_launch_count(merge->inputs); launch++)
        ok = merge_launch(merge, dispatch, launch);
    dispatch_destroy(dispatch);
    char *problems = strings_join(&merge->inputs->problems, "\n");
    ok = ok && (store_write_problems(merge->output, problems) ||
                fail(&merge->error, "cannot write %s", path));
    free(problems);
    if (ok)
        return store_commit(merge->output, NULL, &merge->error);
    store_close(merge->output);
    return false;
}

static char *default_output(const struct strings *operands)
{
    char *folder = operands->count == 1 ? realpath(operands->items[0], NULL) : NULL;
    char *inside = folder ? must_format("%s/.", folder) : NULL;
    char *given = must_strdup(operands->items[0]), *path;
    while (strlen(given) > 1 && ends_with(given, "/"))
        given[strlen(given) - 1] = '\0';
    if (inside && access(inside, F_OK) == 0)
        path = must_format("%s.h5", path_basename(given)[0] == '.' ? "inst-merged" : given);
    else
        path = must_strdup("inst-merged.h5");
    free(given);
    free(inside);
    free(folder);
    return path;
}

/* Only an earlier merge's output or an empty file is replaced, and never an input. */
static bool may_write(const struct options *options, const char *path, struct error *error)
{
    for (size_t i = 0; i < options->operands.count; i++)
        if (same_file(options->operands.items[i], path))
            return fail(error, "%s is one of the inputs; choose another name with -o", path);
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    struct store *store = NULL;
    if (store_recognize(path) && !(store = store_open(path, error)))
        return fail(error, "%s; remove it, or choose another name with -o", error->text);
    const bool ok = store && store_is_merged(store);
    store_close(store);
    return ok ||
           fail(error, "%s exists and is not the result of a merge; choose another name with -o",
                path);
}

/* Under a launcher this becomes the MPI twin. Without one installed, rank 0 does it all, and the
 * others are told to stand by. */
static bool hand_over_to_mpi(const struct options *options)
{
    struct launch launch;
    launch_identify(&launch);
    if (crew.send || launch.size < 2)
        return false;
    char *twin = locate_file(FOLDER_LIBEXEC, "inst-merge-mpi");
    execv(twin, options->words);
    free(twin);
    return launch.rank > 0;
}

static enum status print_merged(struct inputs *inputs, const char *path)
{
    struct strings paths = {0};
    struct error error;
    strings_add(&paths, path);
    struct inputs *merged = inputs->launches[0].ready ? inputs : inputs_open(&paths, NULL, &error);
    const bool ok = merged && print_job_summaries(merged, &error);
    if (merged != inputs)
        inputs_close(merged);
    strings_clear(&paths);
    if (!ok)
        return complain(STATUS_FAILED, "%s", error.text);
    const struct page page = page_for(stdout);
    char *quoted = shell_quote(path);
    putchar('\n');
    print_wrapped(&page, 0, 2, "More: inst report %s [--by rank] [-o page.html]", quoted);
    free(quoted);
    return STATUS_DONE;
}

enum status merge_command(const struct options *options)
{
    if (hand_over_to_mpi(options))
        return STATUS_DONE;
    if (crew.rank) {
        dispatch_serve();
        return STATUS_DONE;
    }
    struct merge merge = {0};
    char *path =
        options->output ? must_strdup(options->output) : default_output(&options->operands);
    bool ok = may_write(options, path, &merge.error) &&
              (merge.inputs = inputs_open(&options->operands, path, &merge.error)) &&
              (!options->join || inputs_join(merge.inputs, &merge.error));
    for (size_t launch = 0; ok && launch < inputs_launch_count(merge.inputs); launch++)
        merge.part_count += merge.inputs->launches[launch].part_count;
    ok = ok && write_merged(&merge, path);
    for (size_t i = 0; ok && i < merge.inputs->problems.count; i++)
        complain(STATUS_DONE, "%s", merge.inputs->problems.items[i]);
    const enum status status =
        ok ? print_merged(merge.inputs, path) : complain(STATUS_FAILED, "%s", merge.error.text);
    inputs_close(merge.inputs);
    dict_clear(&merge.copied);
    free(path);
    return status;
}
