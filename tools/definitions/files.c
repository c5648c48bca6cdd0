#include "tools/definitions/files.h"

#include "tools/support/files.h"

#include <stdlib.h>
#include <string.h>

static char *read_as_own_language(const struct definitions *definitions, const char *path,
                                  struct error *error)
{
    char *text = read_text_file(path, error);
    const bool is_json =
        text && text[strspn(text, " \t\n")] && strchr("{[", text[strspn(text, " \t\n")]);
    if (!text || (!is_json && !likwid_recognize(text)))
        return text;
    const char *name = path_basename(path), *ending = strrchr(name, '.');
    char *group =
        must_strndup(name, ending && ending != name ? (size_t)(ending - name) : strlen(name));
    struct text out = {0};
    const bool ok = is_json ? perfmon_translate(definitions, group, text, &out, error)
                            : likwid_translate(group, text, &out, error);
    free(group);
    free(text);
    if (ok)
        return text_take(&out);
    free(out.data);
    fail(error, "%s:%s", path, error->text);
    return NULL;
}

struct definitions *definitions_from_files(const char *stored, const struct strings *paths,
                                           char **text, struct error *error)
{
    struct definitions *definitions = definitions_create(error);
    struct text all = {0};
    bool ok = definitions && definitions_load_stored(definitions, "definitions stored with the run",
                                                     stored, error);
    for (size_t i = 0; ok && i < paths->count; i++) {
        char *own = read_as_own_language(definitions, paths->items[i], error);
        ok = own && definitions_load(definitions, paths->items[i], own, error);
        if (ok)
            text_addf(&all, "%s%s", i ? FILE_SEPARATOR : "", own);
        free(own);
    }
    ok = ok && definitions_link(definitions, error);
    if (ok && text)
        *text = text_take(&all);
    free(all.data);
    if (ok)
        return definitions;
    definitions_destroy(definitions);
    return NULL;
}
