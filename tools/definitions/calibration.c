#include "tools/definitions/calibration.h"

#include "support/launch.h"
#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

/* A file for each model, so that nodes calibrating at once do not overwrite each other. */
static char *file_for(const char *processor, bool make_folder)
{
    const char *configuration = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    char *folder = configuration && *configuration
                       ? must_format("%s/inst", configuration)
                       : must_format("%s/.config/inst", home ? home : "");
    char *name = must_strdup(processor);
    for (char *at = name; (at = strpbrk(at, "/ "));)
        *at = '_';
    if (make_folder)
        make_folders(folder);
    char *path = must_format("%s/%s.calibration", folder, name);
    free(name);
    free(folder);
    return path;
}

bool calibration_store(const char *processor, double bandwidth, struct error *error)
{
    char *path = file_for(processor, true);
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
    char *path = file_for(processor, false), *text = read_text_file(path, &ignored);
    strings_split(constants, text, "\n");
    free(text);
    free(path);
}
