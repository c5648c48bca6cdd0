#include "tools/definitions/calibration.h"

#include "support/launch.h"
#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

/* A file for each model, so that nodes calibrating at once do not overwrite each other. */
static char *file_for(const char *processor, const char *ending, bool make_folder)
{
    const char *configuration = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char *folder = configuration && *configuration
                       ? must_format("%s/inst", configuration)
                       : must_format("%s/.config/inst", home ? home : "");
    char *name = must_format("%s.%s", processor, ending);
    for (char *at = name; (at = strpbrk(at, "/ "));)
        *at = '_';
    if (make_folder)
        make_folders(folder);
    char *path = must_format("%s/%s", folder, name);
    free(name);
    free(folder);
    return path;
}

bool calibration_store(const char *processor, double bandwidth, struct error *error)
{
    char *path = file_for(processor, "calibration", true);
    struct output output;
    bool ok = output_open(&output, path, error);
    if (ok) {
        fprintf(output.stream, "peak_bandwidth=%.0f\n", bandwidth);
        ok = output_close(&output, true, error);
    }
    free(path);
    return ok;
}

void calibration_add_constants(const char *processor, struct strings *constants)
{
    struct error ignored;
    char *path = file_for(processor, "calibration", false), *text = read_text_file(path, &ignored);
    strings_split(constants, text, "\n");
    free(text);
    free(path);
}

static char *doubts_file(const char *processor, const char *arch, bool make_folder)
{
    char *ending = must_format("%s.doubts", arch), *path = file_for(processor, ending, make_folder);
    free(ending);
    return path;
}

void doubts_add(const char *processor, const char *arch, struct strings *metrics)
{
    struct error ignored;
    char *path = doubts_file(processor, arch, false), *text = read_text_file(path, &ignored);
    strings_split(metrics, text, "\n");
    free(text);
    free(path);
}

bool doubts_store(const char *processor, const char *arch, const struct strings *checked,
                  const struct strings *failed, struct error *error)
{
    struct strings doubted = {0};
    doubts_add(processor, arch, &doubted);
    if (!doubted.count && !failed->count)
        return true;
    for (size_t i = 0; i < failed->count; i++)
        strings_add_once(&doubted, failed->items[i]);
    char *path = doubts_file(processor, arch, true);
    struct output output;
    const bool is_open = output_open(&output, path, error);
    for (size_t i = 0; is_open && i < doubted.count; i++)
        if (strings_find(checked, doubted.items[i]) == NO_INDEX ||
            strings_find(failed, doubted.items[i]) != NO_INDEX)
            fprintf(output.stream, "%s\n", doubted.items[i]);
    const bool ok = is_open && output_close(&output, true, error);
    strings_clear(&doubted);
    free(path);
    return ok;
}
