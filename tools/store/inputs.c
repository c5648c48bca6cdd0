/* Finds the files, has them indexed, and sums a launch's parts. */
#include "tools/store/inputs.h"

#include "format/reader.h"
#include "tools/store/index.h"
#include "tools/store/join.h"
#include "tools/store/wait_tables.h"
#include "tools/store/walk.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST_FOLDER = 4, MOST_TRIES = 5 };

struct search {
    struct inputs *inputs;
    struct dict seen;
    bool has_lost_one;
};

static bool is_new_file(struct search *search, const struct stat *status)
{
    const uint64_t key[] = {status->st_dev, status->st_ino};
    size_t *place = dict_place(&search->seen, key, sizeof key);
    const bool is_new = *place == NO_INDEX;
    *place = 0;
    return is_new;
}

static void add_path(struct search *search, const char *path, size_t depth);

static void add_folder(struct search *search, const char *path, size_t depth)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, versionsort);
    if (count < 0)
        inputs_add_problem(search->inputs, must_format("%s: %s", path, strerror(errno)));
    for (int i = 0; i < count; i++) {
        char *child =
            must_format("%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);
        if (entries[i]->d_name[0] != '.')
            add_path(search, child, depth + 1);
        free(child);
        free(entries[i]);
    }
    free(entries);
}

static void add_path(struct search *search, const char *path, size_t depth)
{
    struct inputs *inputs = search->inputs;
    const bool is_named_like_ours = ends_with(path, ".h5") || ends_with(path, JOURNAL_SUFFIX);
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        search->has_lost_one |= errno == ENOENT && ends_with(path, JOURNAL_SUFFIX);
        if (depth == 0 || is_named_like_ours)
            inputs_add_problem(inputs, must_format("%s: %s", path, strerror(errno)));
    } else if (S_ISDIR(status.st_mode)) {
        if (depth < DEEPEST_FOLDER && is_new_file(search, &status))
            add_folder(search, path, depth);
    } else if ((depth == 0 || is_named_like_ours) && is_new_file(search, &status)) {
        const bool is_file = S_ISREG(status.st_mode);
        const bool is_journal =
            is_file && (ends_with(path, JOURNAL_SUFFIX) || journal_recognize(path));
        if (is_journal || (is_file && store_recognize(path)))
            *APPEND(inputs->files, inputs->file_count) =
                (struct input_file){must_strdup(path), is_journal, {0}};
        else
            inputs_add_problem(
                inputs, must_format("%s is %s", path,
                                    status.st_size ? "damaged, or not a result of inst" : "empty"));
    }
}

/* If it `may_give_up`, NULL when a journal was sealed meanwhile. */
static struct inputs *gather(const struct strings *paths, const char *skipped, bool may_give_up)
{
    struct inputs *inputs = must_alloc(1, sizeof *inputs);
    struct search search = {.inputs = inputs};
    struct stat status;
    inputs->symbols = symbols_create();
    if (skipped && stat(skipped, &status) == 0)
        is_new_file(&search, &status);
    for (size_t i = 0; i < paths->count; i++)
        add_path(&search, paths->items[i], 0);
    dict_clear(&search.seen);
    inputs_index(inputs);
    for (size_t i = 0; inputs->problems.count && i < inputs->file_count; i++)
        search.has_lost_one |= access(inputs->files[i].path, F_OK) != 0;
    if (!may_give_up || !search.has_lost_one)
        return inputs;
    inputs_close(inputs);
    return NULL;
}

struct inputs *inputs_open(const struct strings *paths, const char *skipped, struct error *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (access(paths->items[i], F_OK) != 0) {
            fail(error, "%s: %s", paths->items[i], strerror(errno));
            return NULL;
        }
    }
    struct inputs *inputs = NULL;
    for (int32_t tries = 1; !inputs; tries++)
        inputs = gather(paths, skipped, tries < MOST_TRIES);
    if (inputs->launch_count)
        return inputs;
    char *problems = strings_join(&inputs->problems, "; ");
    if (*problems)
        fail(error, "%s", problems);
    else
        fail(error,
             "no results in %s: the job has not started, or ran only shells and system tools; name "
             "the "
             "program itself after inst run --",
             paths->items[0]);
    free(problems);
    inputs_close(inputs);
    return NULL;
}

void inputs_close(struct inputs *inputs)
{
    if (!inputs)
        return;
    for (size_t i = 0; i < inputs->file_count; i++) {
        free(inputs->files[i].path);
        parts_clear(&inputs->files[i].recovered);
    }
    for (size_t i = 0; i < inputs->launch_count; i++) {
        struct launch_entry *launch = &inputs->launches[i];
        for (size_t k = 0; k < launch->part_count; k++) {
            free(launch->parts[k].processes);
            free(launch->parts[k].node);
        }
        summary_destroy(launch->ready);
        survey_destroy(launch->survey);
        free(launch->parts);
        free(launch->id);
        free(launch->program);
    }
    store_close(inputs->open_store);
    symbols_destroy(inputs->symbols);
    strings_clear(&inputs->problems);
    free(inputs->files);
    free(inputs->launches);
    free(inputs);
}

bool inputs_join(struct inputs *inputs, struct error *error)
{
    const struct launch_entry *first = &inputs->launches[0];
    for (size_t i = 1; i < inputs->launch_count; i++) {
        const struct launch_entry *other = &inputs->launches[i];
        if (strcmp(other->program, first->program) != 0 || other->rank_count != first->rank_count)
            return fail(error,
                        "--join needs passes over the same work, but launch %s ran %s on %zu ranks "
                        "and %s ran %s on %zu",
                        first->id, first->program, first->rank_count, other->id, other->program,
                        other->rank_count);
    }
    inputs->joined = inputs->launch_count > 1;
    return true;
}

size_t inputs_launch_count(const struct inputs *inputs)
{
    return inputs->joined ? 1 : inputs->launch_count;
}

bool inputs_open_part(struct inputs *inputs, size_t launch, size_t position,
                      struct opened_part *opened)
{
    if (!inputs_read_part(inputs, &inputs->launches[launch].parts[position], EXTENT_WHOLE, opened))
        return false;
    if (inputs->joined) {
        struct part *joined = inputs_joined_part(inputs, opened);
        bool *included = must_alloc(joined->process_count, sizeof *included);
        memset(included, true, joined->process_count);
        opened_part_close(opened);
        *opened = (struct opened_part){joined, joined, NULL, included};
    }
    return true;
}

struct survey *inputs_part_survey(struct inputs *inputs, size_t launch, size_t position)
{
    struct opened_part opened;
    struct survey *survey =
        inputs_read_part(inputs, &inputs->launches[launch].parts[position], EXTENT_SURVEY, &opened)
            ? survey_of_part(opened.part, opened.included)
            : NULL;
    opened_part_close(&opened);
    return survey;
}

static struct survey *survey_of_launch(struct inputs *inputs, size_t launch)
{
    struct survey *survey = survey_create();
    for (size_t position = 0; position < inputs->launches[launch].part_count; position++) {
        struct survey *more = inputs_part_survey(inputs, launch, position);
        if (more)
            survey_add(survey, more);
        survey_destroy(more);
    }
    return survey;
}

static bool open_with_waits(struct inputs *inputs, size_t launch, size_t position,
                            struct opened_part *opened)
{
    struct launch_entry *entry = &inputs->launches[launch];
    if (!inputs_open_part(inputs, launch, position, opened))
        return false;
    if (!part_needs_survey(opened->part))
        return true;
    struct survey *own = !entry->survey && entry->part_count == 1
                             ? survey_of_part(opened->part, opened->included)
                             : NULL;
    if (!own && !entry->survey)
        entry->survey = survey_of_launch(inputs, launch);
    opened->part = opened->with_waits =
        part_with_waits(opened->part, opened->included, own ? own : entry->survey);
    survey_destroy(own);
    return true;
}

static bool has_column(const struct summary *summary, const struct part *part, const char *event)
{
    for (size_t i = 0; i < summary->column_count; i++) {
        const struct processor_model *model = &summary->models[summary->columns[i].model];
        if (strcmp(summary->columns[i].event.name, event) == 0 &&
            strcmp(model->arch, part->facts[FACT_ARCH]) == 0 &&
            strcmp(model->processor, part->facts[FACT_PROCESSOR]) == 0)
            return true;
    }
    return false;
}

bool inputs_open_part_within(struct inputs *inputs, size_t launch, size_t position,
                             const struct summary *summary, struct opened_part *opened)
{
    if (!open_with_waits(inputs, launch, position, opened))
        return false;
    /* Each model has a nameless column, so this finds the model of a part without events. */
    bool ok = has_column(summary, opened->part, "");
    for (size_t i = 0; ok && i < opened->part->event_count; i++)
        ok = has_column(summary, opened->part, opened->part->events[i].name);
    if (!ok)
        inputs_add_problem(
            inputs, must_format("%s is damaged, or changed while it was being read",
                                inputs->files[inputs->launches[launch].parts[position].file].path));
    return ok;
}

struct summary *inputs_part_summary(struct inputs *inputs, size_t launch, size_t position)
{
    struct opened_part opened;
    if (!open_with_waits(inputs, launch, position, &opened))
        return NULL;
    struct summary *summary = summary_of_part(opened.part, opened.included);
    opened_part_close(&opened);
    return summary;
}

void inputs_finish_summary(const struct inputs *inputs, size_t launch, struct summary *summary)
{
    if (!inputs->joined)
        fact_set(summary->facts, FACT_LAUNCH, inputs->launches[launch].id);
    if (inputs->launches[launch].is_side_process)
        summary->expected_ranks = 0;
    summary_finish(summary);
}

static struct summary *stored_summary(struct inputs *inputs, size_t launch)
{
    const struct launch_entry *entry = &inputs->launches[launch];
    struct store *store =
        inputs->file_count == 1 && !inputs->joined ? inputs_store(inputs, entry->parts) : NULL;
    struct summary *summary = store ? store_read_summary(store, launch) : NULL;
    if (summary && strcmp(summary->facts[FACT_LAUNCH], entry->id) == 0 &&
        summary->member_count == entry->rank_count)
        return summary;
    summary_destroy(summary);
    return NULL;
}

struct summary *inputs_summary(struct inputs *inputs, size_t launch)
{
    struct summary *summary = inputs->launches[launch].ready;
    inputs->launches[launch].ready = NULL;
    if (summary || (summary = stored_summary(inputs, launch)))
        return summary;
    summary = summary_create();
    for (size_t position = 0; position < inputs->launches[launch].part_count; position++) {
        struct summary *more = inputs_part_summary(inputs, launch, position);
        if (more)
            summary_add(summary, more);
        summary_destroy(more);
    }
    inputs_finish_summary(inputs, launch, summary);
    if (summary->member_count)
        return summary;
    summary_destroy(summary);
    return NULL;
}
