/* Definition files of every kind. LIKWID's and Intel's are translated into inst's language. */
#ifndef INST_TOOLS_DEFINITIONS_FILES_H
#define INST_TOOLS_DEFINITIONS_FILES_H

#include "metrics/definitions.h"

/* The shipped definitions, then those `stored` with a run (or NULL), then the files. If `text` is
 * not NULL it gets the files in inst's language, which the caller frees. */
struct definitions *definitions_from_files(const char *stored, const struct strings *paths,
                                           char **text, struct error *error);
/* The same for a report on a run, where measure() also takes the names that the run declares. */
struct summary;
struct definitions *definitions_for_run(const struct summary *summary, const struct strings *paths,
                                        struct error *error);

/* `group` is the file's name without its ending. */
bool likwid_recognize(const char *text);
bool likwid_translate(const char *group, const char *text, struct text *out, struct error *error);
bool perfmon_translate(const struct definitions *shipped, const char *group, const char *text,
                       struct text *out, struct error *error);

/* For the translators: the text that a name in a foreign formula stands for. */
struct binding_list {
    struct strings names, meanings;
};
void binding_add(struct binding_list *bindings, const char *name, char *meaning);
void binding_clear(struct binding_list *bindings);
char *call_with_text(const char *function, const char *text);
/* The formula with its names replaced, or an unavailable() that says why not. The caller frees it.
 */
char *formula_translate(const char *formula, const struct binding_list *bindings);
void write_attribute(struct text *out, const char *attribute, const char *text);

#endif
