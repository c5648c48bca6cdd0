/* A table's keys say what each of its rows is about: a region, a function, a line. They form a tree
 * like a part's regions, with the whole program as key 0 and parents before their children. */
#ifndef INST_TOOLS_QUERY_KEYS_H
#define INST_TOOLS_QUERY_KEYS_H

#include "metrics/selection.h"
#include "tools/store/part.h"

/* Each key's children; free it with keys_free_children(). */
struct index_set *keys_children(const struct regions *keys);
void keys_free_children(struct index_set *children, size_t count);
/* By key, a short name for code and NULL for the rest. The caller frees them all. */
char **keys_labels(const struct regions *keys);
/* Adds each key's path, percent-encoded. */
void keys_paths(const struct regions *keys, struct strings *paths);
/* Whether each key matches the pattern or is inside one that does; all do without a pattern. A
 * whole name or path matches only itself. The caller frees the array. */
bool *keys_matching(const struct regions *keys, const char *pattern);
/* Fails, with a suggestion, if nothing matches. */
bool keys_have_match(const struct regions *keys, const char *pattern, struct error *error);
/* A key is within itself. */
bool key_is_within(const struct regions *keys, size_t key, size_t outer);

#endif
