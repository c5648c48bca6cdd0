#include "tools/query/keys.h"

#include "support/names.h"
#include "tools/support/function_names.h"

#include <stdlib.h>
#include <string.h>

struct index_set *keys_children(const struct regions *keys)
{
    struct index_set *children = must_alloc(keys->count, sizeof *children);
    for (size_t i = 1; i < keys->count; i++) {
        struct index_set *siblings = &children[keys->items[i].parent];
        *APPEND(siblings->items, siblings->count) = i;
    }
    return children;
}

void keys_free_children(struct index_set *children, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(children[i].items);
    free(children);
}

/* For a parallel region whose own name says nothing; else NULL. */
static char *borrowed_label(const struct regions *keys, size_t key)
{
    const struct region *region = &keys->items[key],
                        *outer = &keys->items[key ? region->parent : 0];
    if (outer->kind == KIND_USER && strstr(region->name, "Kokkos::Impl::"))
        return must_format("%s (kernel)", outer->name);
    if (!starts_with(region->source, CALLED_FROM))
        return NULL;
    char *caller = short_name(region->source + strlen(CALLED_FROM)),
         *label = must_format("%s@%s", caller, region->name);
    free(caller);
    return label;
}

char **keys_labels(const struct regions *keys)
{
    const char **names = must_alloc(keys->count, sizeof *names);
    for (size_t i = 0; i < keys->count; i++) {
        const uint32_t kind = keys->items[i].kind;
        if (kind == KIND_OMP || kind == KIND_FUNCTION || kind == KIND_LINE)
            names[i] = keys->items[i].name;
    }
    char **labels = short_names(names, keys->count);
    for (size_t i = 0; i < keys->count; i++) {
        char *better = keys->items[i].kind == KIND_OMP ? borrowed_label(keys, i) : NULL;
        free(better ? labels[i] : NULL);
        labels[i] = better ? better : labels[i];
    }
    free(names);
    return labels;
}

void keys_paths(const struct regions *keys, struct strings *paths)
{
    for (size_t i = 0; i < keys->count; i++) {
        struct text path = {0};
        const bool is_top = i == 0 || keys->items[i].kind == KIND_PROGRAM;
        text_addf(&path, "%s%s", is_top ? "" : paths->items[keys->items[i].parent],
                  is_top ? "" : "/");
        for (const unsigned char *at = (const void *)keys->items[i].name; *at; at++)
            text_addf(&path, *at < ' ' || *at == 0x7f || *at == '%' || *at == '/' ? "%%%02X" : "%c",
                      *at);
        strings_add(paths, path.data);
        free(path.data);
    }
}

bool *keys_matching(const struct regions *keys, const char *pattern)
{
    bool *matches = must_alloc(keys->count, sizeof *matches), is_exact = false;
    struct strings paths = {0};
    if (pattern)
        keys_paths(keys, &paths);
    /* The program's name is often part of its files' names, and must not let everything in. */
    for (size_t i = 1; pattern && i < keys->count; i++) {
        matches[i] =
            strcmp(pattern, keys->items[i].name) == 0 || strcmp(pattern, paths.items[i]) == 0;
        is_exact |= matches[i];
    }
    for (size_t i = 0; i < keys->count; i++) {
        const struct region *region = &keys->items[i];
        matches[i] |=
            !pattern || (i && (matches[region->parent] ||
                               (!is_exact && pattern_matches(pattern, region->name, true))));
    }
    strings_clear(&paths);
    return matches;
}

bool keys_have_match(const struct regions *keys, const char *pattern, struct error *error)
{

    bool *matches = keys_matching(keys, pattern);
    struct strings names = {0};
    const bool found = memchr(matches, true, keys->count) != NULL;
    for (size_t i = 1; !found && i < keys->count; i++)
        strings_add(&names, keys->items[i].name);
    if (!found) {
        fail(error, "no region within the program matches '%s'", pattern);
        suggest_names(error, pattern, &names);
    }
    strings_clear(&names);
    free(matches);
    return found;
}

bool key_is_within(const struct regions *keys, size_t key, size_t outer)
{
    while (key > outer)
        key = (size_t)keys->items[key].parent;
    return key == outer;
}
