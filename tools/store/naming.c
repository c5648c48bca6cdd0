#include "tools/store/naming.h"

#include "tools/store/runtimes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PROBLEMS_NOTED = 2 };

void naming_add_module(struct naming *naming, const char *path, const char *build_id)
{
    *APPEND(naming->modules, naming->module_count) = (struct named_module){path, build_id, NULL};
}

/* A journal that is read on another machine may lack dozens of libraries. */
static void note_problem(struct naming *naming, const char *problem)
{
    strings_add_once(&naming->notes,
                     naming->problem_count++ < PROBLEMS_NOTED
                         ? problem
                         : "more files are missing or were rebuilt, and are shown by offset too");
}

static struct named_module module_at(struct naming *naming, uint32_t index)
{
    if (index >= naming->module_count)
        return (struct named_module){"unknown", "", NULL};
    struct named_module *named = &naming->modules[index];
    if (!named->module) {
        named->module = symbols_module(naming->cache->symbols, named->path, named->build_id);
        if (module_problem(named->module))
            note_problem(naming, module_problem(named->module));
    }
    return *named;
}

static const struct place *place_at(struct name_cache *cache, struct module *module,
                                    uint64_t offset, bool is_entry)
{
    const uint64_t key[] = {(uintptr_t)module, offset, is_entry};
    size_t *index = dict_place(&cache->place_index, key, sizeof key);
    if (*index == NO_INDEX) {
        *index = cache->place_count;
        struct place *place = APPEND(cache->places, cache->place_count);
        if (module)
            module_locate(module, offset, is_entry, place);
    }
    return &cache->places[*index];
}

static char *by_offset(const char *module, uint64_t offset)
{
    return must_format("%s+0x%" PRIx64, path_basename(module), offset);
}

static char *unnamed_function(struct named_module module, uint64_t offset)
{
    return by_offset(module.path, module_function_start(module.module, offset));
}

const char *naming_module_path(const struct naming *naming, uint32_t index)
{
    return index < naming->module_count ? naming->modules[index].path : "unknown";
}

const struct strings *naming_calls(struct naming *naming, uint32_t index, uint64_t offset)
{
    struct name_cache *cache = naming->cache;
    const struct named_module module = module_at(naming, index);
    const uint64_t key[] = {(uintptr_t)module.module, offset};
    size_t *position = dict_place(&cache->call_index, key, sizeof key);
    if (*position != NO_INDEX)
        return &cache->calls[*position];
    *position = cache->call_count;
    struct strings *calls = APPEND(cache->calls, cache->call_count);
    if (module.module)
        module_functions_at(module.module, offset, calls);
    if (!calls->count) {
        char *name =
            module.module ? unnamed_function(module, offset) : must_strdup("[generated code]");
        strings_add(calls, name);
        free(name);
    }
    return calls;
}

/* Of the path that is being added. */
static char *nearest_named_caller(struct naming *naming)
{
    for (const struct label_record *caller = naming->callers;
         caller < naming->callers + naming->caller_count; caller++) {
        if (caller->key != naming->path_count ||
            runtime_of_module(naming_module_path(naming, caller->module)) != RUNTIME_NONE)
            continue;
        const struct place *place = place_at(
            naming->cache, module_at(naming, caller->module).module, caller->offset, false);
        if (place->function)
            return must_format(CALLED_FROM "%s", place->owner ? place->owner : place->function);
    }
    return must_strdup("");
}

/* In Clang's nested regions the owner is itself outlined; the region around has the name. */
static char *owner_of(const struct naming *naming, const struct place *place, int32_t parent)
{
    const char *name = place->owner     ? place->owner
                       : place->inlined ? place->inlined
                                        : place->function;
    for (const struct region *above; is_clang_outlined(name) && parent >= 0;
         parent = above->parent) {
        above = &naming->part->regions.items[parent];
        if (above->kind == KIND_OMP && strrchr(above->name, '@'))
            return must_strndup(above->name, (size_t)(strrchr(above->name, '@') - above->name));
    }
    return must_strdup(name);
}

static char *parallel_region_name(const struct naming *naming, const struct path_record *record,
                                  const struct place *place, int32_t parent, const char *source)
{
    /* Without a line, a symbol that names the owner also tells its regions apart. */
    if (!*source)
        return place->owner && !record->is_return_address
                   ? must_strdup(place->function)
                   : by_offset(is_clang_outlined(place->function)
                                   ? naming->modules[record->module].path
                                   : place->function,
                               record->offset);
    char *owner = owner_of(naming, place, parent);
    char *name = must_format("%s@%s", owner, source);
    free(owner);
    return name;
}

static struct named_path name_code(struct naming *naming, const struct path_record *record,
                                   int32_t parent)
{
    const struct named_module module = module_at(naming, record->module);
    const struct place *place =
        place_at(naming->cache, module.module, record->offset - record->is_return_address,
                 !record->is_return_address);
    char *source = place->file ? must_format("%s:%" PRIu32, path_basename(place->file), place->line)
                               : must_strdup("");
    char *name = !place->function ? by_offset(module.path, record->offset)
                 : record->kind == KIND_OMP
                     ? parallel_region_name(naming, record, place, parent, source)
                     : must_strdup(place->function);
    /* GCC is told to skip system headers when compiling; Clang cannot be. */
    const bool is_left_out = record->kind == KIND_FUNCTION && module.module &&
                             (is_clang_outlined(name) || place->is_system ||
                              !module_keeps_function(module.module, name));
    if (record->kind == KIND_OMP &&
        (!place->function || (!*source && is_clang_outlined(place->function)))) {
        free(source);
        source = nearest_named_caller(naming);
    }
    const size_t region =
        is_left_out ? (size_t)parent
                    : regions_add(&naming->part->regions, parent, record->kind, name, source);
    free(name);
    free(source);
    return (struct named_path){(uint32_t)region, is_left_out};
}

void naming_add_path(struct naming *naming, const struct path_record *record, const char *name)
{
    const int32_t parent =
        record->parent < naming->path_count ? (int32_t)naming->paths[record->parent].region : -1;
    const bool is_code = record->kind == KIND_OMP || record->kind == KIND_FUNCTION;
    const struct named_path path =
        is_code && parent >= 0
            ? name_code(naming, record, parent)
            : (struct named_path){
                  (uint32_t)regions_add(&naming->part->regions, parent, record->kind, name, ""),
                  false};
    *APPEND(naming->paths, naming->path_count) = path;
}

/* Without a stack, a runtime's code is told by its region or its module. */
static char *sampled_function(struct named_module module, uint64_t offset,
                              const struct place *place, bool is_in_mpi)
{
    const enum runtime runtime = runtime_of(module.path, place->function);
    return is_in_mpi || runtime == RUNTIME_MPI ? must_strdup(IN_MPI)
           : runtime == RUNTIME_OPENMP         ? must_strdup(openmp_activity(place->function))
           : place->function                   ? must_strdup(place->function)
                                               : unnamed_function(module, offset);
}

uint32_t naming_site(struct naming *naming, uint32_t index, uint64_t offset, uint32_t region)
{
    struct part *part = naming->part;
    /* A late interrupt can land in the kernel, whose addresses all become one site. */
    const bool is_kernel = index == NO_MODULE && offset >> 63;
    const struct named_module module =
        is_kernel ? (struct named_module){"[kernel]", "", NULL} : module_at(naming, index);
    offset = is_kernel ? UINT64_MAX : offset;
    const bool is_in_mpi = part->regions.items[region].kind == KIND_MPI;
    const uint64_t key[] = {(uintptr_t)part, (uintptr_t)module.module, offset, is_in_mpi};
    size_t *site = dict_place(&naming->cache->site_index, key, sizeof key);
    if (*site == NO_INDEX) {
        *site = part->site_count;
        const struct place *place = place_at(naming->cache, module.module, offset, false);
        *APPEND(part->sites, part->site_count) =
            (struct site){must_strdup(module.path),
                          must_strdup(module.build_id),
                          is_kernel ? must_strdup(module.path)
                                    : sampled_function(module, offset, place, is_in_mpi),
                          must_strdup(place->inlined ? place->inlined : ""),
                          must_strdup(place->file ? place->file : ""),
                          place->line,
                          offset};
    }
    return (uint32_t)*site;
}

char *naming_function(struct naming *naming, uint32_t index, uint64_t offset)
{
    const struct named_module module = module_at(naming, index);
    const struct place *place = place_at(naming->cache, module.module, offset, true);
    if (!place->function)
        return by_offset(module.path, offset);
    /* std::thread::_State_impl<std::thread::_Invoker<std::tuple<WHAT IT RUNS> > >::_M_run() */
    const char *from = strstr(place->function, "std::tuple<"),
               *to = strstr(place->function, "> >::_M_run");
    if (!from || !to || to < from)
        return must_strdup(place->function);
    from += strlen("std::tuple<");
    for (int32_t closed = 0; to > from && (to[-1] == ' ' || (to[-1] == '>' && !closed++));)
        to--;
    return must_format("std::thread(%.*s)", (int)(to - from), from);
}

/* The function that the code at an address was written in. */
static char *written_in(struct name_cache *cache, struct module *module, uint64_t offset)
{
    const struct place *place = place_at(cache, module, offset, false);
    uint64_t start, end;
    if (place->inlined && !is_clang_outlined(place->inlined))
        return must_strdup(place->inlined);
    if (!place->owner && is_clang_outlined(place->function) &&
        module_function_range(module, offset, &start, &end))
        place = place_at(cache, module, start, true);
    return must_strdup(place->owner ? place->owner : place->function);
}

char *naming_caller(struct naming *naming, uint32_t index, uint64_t offset)
{
    const struct named_module module = module_at(naming, index);
    const struct place place = *place_at(naming->cache, module.module, offset, false);
    if (!place.function)
        return by_offset(module.path, offset);
    char *function = written_in(naming->cache, module.module, offset);
    char *name =
        place.file ? must_format("%s@%s:%" PRIu32, function, path_basename(place.file), place.line)
                   : must_format("%s+0x%" PRIx64, function, offset);
    free(function);
    return name;
}

void naming_clear(struct naming *naming)
{
    free(naming->modules);
    free(naming->paths);
    free(naming->callers);
    free(naming->frames);
    strings_clear(&naming->notes);
}

void name_cache_clear(struct name_cache *cache)
{
    for (size_t i = 0; i < cache->place_count; i++)
        place_clear(&cache->places[i]);
    free(cache->places);
    for (size_t i = 0; i < cache->call_count; i++)
        strings_clear(&cache->calls[i]);
    free(cache->calls);
    dict_clear(&cache->call_index);
    dict_clear(&cache->place_index);
    dict_clear(&cache->site_index);
}
