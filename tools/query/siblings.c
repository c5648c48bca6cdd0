#include "tools/query/siblings.h"

#include "support/launch.h"
#include "tools/store/split.h"
#include "tools/support/files.h"

#include <dirent.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* Where the run's folder is, for a file in that folder or one merged from it. */
static char *folder_around(const char *file)
{
    char *copy = must_strdup(file);
    const bool is_merged = launch_id_in_folder_name(path_basename(file)) != NULL;
    const char *folder = dirname(copy);
    char *around = is_merged                         ? must_strdup(folder)
                   : path_basename(folder)[0] == '.' ? must_format("%s/..", folder)
                                                     : must_strdup(dirname(copy));
    free(copy);
    return around;
}

static void list_default_folders(const char *around, struct strings *folders, struct strings *ids)
{
    struct dirent **entries = NULL;
    const int count = scandir(around, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *id = launch_id_in_folder_name(name);
        char *path = strcmp(around, ".") ? must_format("%s/%s", around, name) : must_strdup(name);
        if (id && !strchr(id, '.')) {
            strings_add(folders, path);
            strings_add(ids, id);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}

static bool holds_an_input(const struct inputs *inputs, const char *folder)
{
    bool holds = false;
    for (size_t i = 0; i < inputs->file_count && !holds; i++) {
        char *file = must_strdup(inputs->files[i].path), *merged = must_format("%s.h5", folder);
        holds = same_file(file, merged) || same_file(dirname(file), folder);
        free(merged);
        free(file);
    }
    return holds;
}

char *command_merging_siblings(const struct results *results)
{
    const struct inputs *inputs = results_inputs(results);
    char *around = folder_around(inputs->files[results_launch(results)->parts->file].path);
    struct strings folders = {0}, ids = {0}, words = {0};
    strings_add(&ids, results_summary(results)->facts[FACT_LAUNCH]);
    list_default_folders(around, &folders, &ids);
    const struct strings listed = {ids.items + 1, folders.count};
    const bool has_default_folder = strings_find(&listed, ids.items[0]) < listed.count;
    bool *belongs = has_default_folder && folders.count > 1
                        ? pieces_of_first(results_summary(results)->facts[FACT_JOB], &ids)
                        : NULL;
    bool has_more = false;
    strings_split(&words, "inst merge", " ");
    for (size_t i = 0; belongs && i < folders.count; i++) {
        if (!belongs[i + 1])
            continue;
        strings_add(&words, folders.items[i]);
        has_more = has_more || !holds_an_input(inputs, folders.items[i]);
    }
    char *command = has_more && words.count > 3 ? shell_command(words.items) : NULL;
    free(belongs);
    free(around);
    strings_clear(&words);
    strings_clear(&ids);
    strings_clear(&folders);
    return command;
}
