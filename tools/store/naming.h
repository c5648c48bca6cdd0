/* Gives one process's paths and sampled addresses their names. */
#ifndef INST_TOOLS_STORE_NAMING_H
#define INST_TOOLS_STORE_NAMING_H

#include "tools/store/part.h"
#include "tools/store/symbols.h"

/* A node's ranks have the same addresses, so each is looked up once. */
struct name_cache {
    struct symbols *symbols;
    struct dict place_index, site_index;
    struct dict call_index;
    struct place *places;
    struct strings *calls;
    size_t place_count, call_count;
};

struct naming {
    struct name_cache *cache;
    struct part *part;
    struct named_module {
        const char *path, *build_id;
        struct module *module; /* opened when first needed */
    } * modules;
    struct named_path {
        uint32_t region;
        bool is_left_out;
    } * paths;
    struct label_record *callers; /* of parallel regions */
    uint32_t *frames;             /* their positions in the part, by the journal's number */
    size_t module_count, path_count, caller_count, frame_count, problem_count;
    struct strings notes;
};

/* The strings must outlive the naming. */
void naming_add_module(struct naming *naming, const char *path, const char *build_id);
/* Paths come in order, each after its parent, and after all `callers`. */
void naming_add_path(struct naming *naming, const struct path_record *record, const char *name);
/* The position among the part's sites of an address that was sampled in that region of the part. */
uint32_t naming_site(struct naming *naming, uint32_t module, uint64_t offset, uint32_t region);
/* The path of the module's file. */
const char *naming_module_path(const struct naming *naming, uint32_t module);
/* The function at the address and those inlined there, outermost first. They are the cache's, until
 * the next call. */
const struct strings *naming_calls(struct naming *naming, uint32_t module, uint64_t offset);
/* The name of the function that starts there. The caller frees it. */
char *naming_function(struct naming *naming, uint32_t module, uint64_t offset);
/* The call at that address, as function@file:line, or as an address where it has no line. The
 * caller frees it. */
char *naming_caller(struct naming *naming, uint32_t module, uint64_t offset);
void naming_clear(struct naming *naming);
void name_cache_clear(struct name_cache *cache);

#endif
