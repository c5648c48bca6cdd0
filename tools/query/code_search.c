#include "tools/query/code_search.h"

#include "support/names.h"
#include "tools/query/keys.h"
#include "tools/query/sample_table.h"
#include "tools/support/function_names.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct code_search {
    const char *function;
    bool by_instruction;
    struct symbols *symbols;
    struct stretch *stretches;
    size_t count;
    struct strings functions; /* all that were seen, for a suggestion */
    struct site_keying keying;
    struct query *query;
    struct dict keys; /* by name */
};

/* gfortran calls a procedure `name_`, or `__module_MOD_name`. */
static bool is_fortran_for(const char *symbol, const char *wanted)
{
    const char *in_module = starts_with(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    const size_t length = strlen(wanted);
    return in_module
               ? strcasecmp(in_module + strlen("_MOD_"), wanted) == 0
               : strncasecmp(symbol, wanted, length) == 0 && strcmp(symbol + length, "_") == 0;
}

static bool is_named(const char *name, const char *wanted)
{
    char *bare = without_parameters(name);
    /* Outlined regions and the compiler's clones count as their function. */
    const bool is_whole = strcmp(bare, wanted) == 0;
    bare[strcspn(bare, ".")] = '\0';
    const char *unqualified = strrchr(bare, ':');
    const bool matches = is_whole || strcmp(name, wanted) == 0 || strcmp(bare, wanted) == 0 ||
                         (unqualified && strcmp(unqualified + 1, wanted) == 0) ||
                         is_fortran_for(bare, wanted);
    free(bare);
    return matches;
}

static void add_stretch(struct code_search *search, const char *path, const char *build_id,
                        uint64_t first, uint64_t last)
{
    for (struct stretch *known = search->stretches; known < search->stretches + search->count;
         known++) {
        if (strcmp(known->path, path) != 0 || (search->by_instruction && known->first != first))
            continue;
        known->first = first < known->first ? first : known->first;
        known->last = last > known->last ? last : known->last;
        return;
    }
    *APPEND(search->stretches, search->count) = (struct stretch){
        must_strdup(path), must_strdup(build_id), first, last,
        search->by_instruction ? module_problem(symbols_module(search->symbols, path, build_id))
                               : NULL};
}

static char *key_name(const char *path, uint64_t position)
{
    return must_format("%s:%" PRIu64, path, position);
}

static char *name_site(void *context, const struct site *site, char **source)
{
    struct code_search *search = context;
    (void)source;
    if (search->functions.count < 2000)
        strings_add_once(&search->functions, site->function);
    /* Other functions' lines and instructions may be listed among these, so all get a row. */
    char *name = search->by_instruction ? key_name(site->module, site->offset)
                                        : key_name(site->file, site->line);
    if (!is_named(site->function, search->function) && !is_named(site->inlined, search->function))
        return name;
    uint64_t first = site->offset, end = site->offset + 1;
    if (search->by_instruction)
        module_function_range(symbols_module(search->symbols, site->module, site->build_id),
                              site->offset, &first, &end);
    if (search->by_instruction)
        add_stretch(search, site->module, site->build_id, first, end);
    else
        add_stretch(search, site->file, "", site->line, site->line);
    return name;
}

struct code_search *code_search_open(struct results *results, const struct query_request *request,
                                     const char *function, bool by_instruction, struct error *error)
{
    struct code_search *search = must_alloc(1, sizeof *search);
    *search = (struct code_search){.function = function,
                                   .by_instruction = by_instruction,
                                   .symbols = results_inputs(results)->symbols,
                                   .keying = {KIND_LINE, name_site, search}};
    const struct query_request samples = request_for_samples(request, &search->keying);
    search->query = query_open(results, &samples, error);
    if (search->query && search->count) {
        const struct regions *keys = query_keys(search->query);
        for (size_t key = 1; key < keys->count; key++)
            *dict_place_text(&search->keys, keys->items[key].name) = key;
        return search;
    }
    if (search->query) {
        fail(error, "no samples fell in '%s'", function);
        suggest_names(error, function, &search->functions);
    }
    code_search_close(search);
    return NULL;
}

void code_search_close(struct code_search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < search->count; i++) {
        free(search->stretches[i].path);
        free(search->stretches[i].build_id);
    }
    query_close(search->query);
    dict_clear(&search->keys);
    strings_clear(&search->functions);
    free(search->stretches);
    free(search);
}

struct query *code_search_query(const struct code_search *search)
{
    return search->query;
}

const struct stretch *code_search_stretches(const struct code_search *search, size_t *count)
{
    *count = search->count;
    return search->stretches;
}

const struct query_row *code_search_row(const struct code_search *search, const char *path,
                                        uint64_t position)
{
    char *name = key_name(path, position);
    const size_t key = dict_find_text(&search->keys, name);
    free(name);
    return key == NO_INDEX ? NULL : &query_rows(search->query)[key];
}
