#include "tools/definitions/files.h"

#include "tools/store/summary.h"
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

/* Takes `definitions` over, which may be NULL. */
static struct definitions *add_files(struct definitions *definitions, const char *stored,
                                     const struct strings *paths, char **text, struct error *error)
{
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

struct definitions *definitions_from_files(const char *stored, const struct strings *paths,
                                           char **text, struct error *error)
{
    return add_files(definitions_create(error), stored, paths, text, error);
}

struct definitions *definitions_for_run(const struct summary *summary, const struct strings *paths,
                                        struct error *error)
{
    struct definitions *definitions = definitions_create(error);
    for (size_t i = 0; definitions && i < summary->declared_count; i++)
        strings_add_once(&definitions->declared_measures, summary->declared[i].name);
    return add_files(definitions, summary->facts[FACT_DEFINITIONS], paths, NULL, error);
}
