#include "wrappers/binding/bindings.h"

#include "core/modules.h"
#include "core/notes.h"
#include "core/rank.h"
#include "support/linkage.h"
#include "support/text.h"
#include "wrappers/binding/stubs.h"

#include <gnu/libc-version.h>
#include <string.h>

enum { NAME_BUCKETS = 4096, MOST_ORIGINALS = 4096 };

/* A hash table with linear probing, filled before any other thread reads it. */
static struct name {
    const struct wrapper *wrapper;
    enum name_owner owner;
    struct binding *_Atomic bindings;
} names[NAME_BUCKETS], fallback;
static bool (*fallback_accepts)(const char *symbol);
static _Atomic uint32_t binding_count;

static struct linkage program, c_library;
static struct address_range originals[MOST_ORIGINALS];
static size_t original_count;
static _Atomic uint64_t known; /* how many modules had been loaded at the last catching up */

static struct name *name_for(const char *symbol)
{
    for (size_t at = hash_bytes(HASH_START, symbol, strlen(symbol));; at++) {
        struct name *name = &names[at % NAME_BUCKETS];
        if (!name->wrapper || strcmp(name->wrapper->symbol, symbol) == 0)
            return name;
    }
}

void bindings_add(const struct wrapper *list, enum name_owner owner)
{
    known = original_count = 0;
    for (; list->symbol; list++)
        if (name_for(list->symbol)->wrapper != list)
            *name_for(list->symbol) = (struct name){list, owner, NULL};
}

void bindings_add_fallback(const struct wrapper *wrapper, bool (*accepts)(const char *symbol))
{
    fallback = (struct name){wrapper, OTHER_LIBRARY, NULL};
    fallback_accepts = accepts;
}

/* NULL if it is not wrapped. Most imports of large programs are C++'s. */
static struct name *wrapped(const char *symbol)
{
    if (symbol[0] == '_' && symbol[1] == 'Z')
        return NULL;
    struct name *name = name_for(symbol);
    return name->wrapper ? name : fallback_accepts && fallback_accepts(symbol) ? &fallback : NULL;
}

bool bindings_have(const char *symbol)
{
    return wrapped(symbol) != NULL;
}

/* All imports of one definition share a binding, so that pointers to it compare equal. A lazy one
 * has its own, which serves again if a module comes back to the same place. */
static struct binding *existing_binding(const struct name *name, const void *target, void **place)
{
    struct binding *binding = name->bindings;
    while (binding && (binding->place != place || (!place && binding->target != target)))
        binding = binding->next;
    return binding;
}

static struct binding *binding_for(struct name *name, const void *target, void **place)
{
    const struct wrapper *wrapper = name->wrapper;
    struct binding *binding = existing_binding(name, target, place);
    if (binding)
        return binding;
    const uint32_t number = binding_count < MOST_BINDINGS ? binding_count++ : MOST_BINDINGS;
    if (number >= MOST_BINDINGS) {
        note_add("the program's libraries import more than 8192 of the functions that inst "
                 "follows; calls through the rest were not measured");
        rank_mpi_missed();
        return NULL;
    }
    binding = &bindings[number];
    *binding = (struct binding){.run = wrapper->run,
                                .target = target,
                                .wrapper = wrapper,
                                .place = place,
                                .next = name->bindings};
    while (!atomic_compare_exchange_weak(&name->bindings, &binding->next, binding))
        continue;
    return binding;
}

static bool is_function(const void *address, const char *symbol)
{
    struct linkage holder;
    return address && linkage_of(&holder, address) && linkage_find(&holder, symbol, address);
}

/* The program's PLT entry can serve as a function's address, and is wrapped already. */
static const void *stand_in(struct name *name, const void *target)
{
    const struct binding *binding =
        !target || binding_of_stub(target) || linkage_holds(&program, target)
            ? NULL
            : binding_for(name, target, NULL);
    return binding ? stub_of(binding) : target;
}

const void *bindings_stand_in(const char *symbol, const void *found)
{
    struct name *name = wrapped(symbol);
    const bool is_known = name->owner != C_LIBRARY || linkage_holds(&c_library, found) ||
                          existing_binding(name, found, NULL);
    return is_known ? stand_in(name, found) : found;
}

static bool bind_lazily(const struct linkage *module, const struct import *import,
                        struct name *name)
{
    struct binding *binding = binding_for(name, NULL, import->place);
    if (!binding)
        return true;
    binding->lazy_code = *import->place;
#if defined(__x86_64__)
    binding->lazy_register = (word)(import->relocation - module->calls.items); /* mold's r11 */
#else
    binding->lazy_register = (word)import->place;
#endif
    binding->cache = NULL;
    binding->target = lazy_stub_of(binding);
    return linkage_write(module, &import->relocation->r_offset,
                         (uintptr_t)&binding->target - module->bias) &&
           linkage_write(module, import->place, (uintptr_t)stub_of(binding));
}

static bool bind(const struct linkage *module, const struct import *import, struct name *name)
{
    /* Its relocation leads here if it was bound lazily before. */
    if (!linkage_holds(module, import->place))
        return true;
    const void *target = *import->place;
    if (import->kind == IMPORT_CALL && linkage_holds(module, target))
        return bind_lazily(module, import, name);
    if (import->kind != IMPORT_CALL && !is_function(target, import->name))
        return true;
    const void *stub = stand_in(name, target);
    return stub == target || linkage_write(module, import->place, (uintptr_t)stub);
}

/* An import has no version if a sanitizer or another tool stands in for the C library; but nor has
 * it if some library uses an everyday word for a function of its own. */
static bool is_meant(const struct name *name, const struct import *import)
{
    return name->owner == ANY_LIBRARY ||
           (import->is_foreign && (name->owner == OTHER_LIBRARY || import->is_versioned ||
                                   !is_one_of(import->name, "daemon dup sigset splice ssignal")));
}

static void bind_module(const struct linkage *module)
{
    struct import import;
    if (linkage_holds(module, names) || module->start == c_library.start ||
        linkage_holds(module, (const void *)_r_debug.r_brk))
        return;
    for (size_t cursor = 0; linkage_next_import(module, &cursor, &import);) {
        struct name *name = wrapped(import.name);
        if (name && is_meant(name, &import) && !bind(module, &import, name)) {
            note_add("the system forbids changing some libraries' imports, so their MPI and "
                     "OpenMP calls were not measured; set LD_BIND_NOW=1");
            rank_mpi_missed();
        }
    }
}

/* New modules are at the end of the loader's list. */
struct progress {
    size_t count, visited;
    uint64_t added, known;
};

static int count_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct progress *progress = context;
    progress->added = module->dlpi_adds;
    progress->count++;
    return progress->added == progress->known;
}

static int bind_if_new(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct progress *progress = context;
    struct linkage module;
    if (progress->count - progress->visited++ > progress->added - progress->known)
        return 0;
    linkage_read(&module, info);
    if (!progress->known && progress->visited == 1)
        program = module;
    for (size_t i = 0;
         !progress->known && i < module.range_count && original_count < MOST_ORIGINALS; i++)
        originals[original_count++] = module.ranges[i];
    bind_module(&module);
    return 0;
}

bool bindings_are_behind(void)
{
    struct progress progress = {.known = known};
    dl_iterate_phdr(count_module, &progress);
    return progress.added != progress.known;
}

void bindings_catch_up(void)
{
    struct progress progress = {.known = known};
    if (!known)
        linkage_of(&c_library, gnu_get_libc_version());
    dl_iterate_phdr(count_module, &progress);
    if (progress.added != known)
        dl_iterate_phdr(bind_if_new, &progress);
    known = progress.added;
}

bool bindings_is_original(const void *address)
{
    for (size_t i = 0; i < original_count; i++)
        if ((uintptr_t)address >= originals[i].start && (uintptr_t)address < originals[i].end)
            return true;
    return false;
}

bool program_defines(const char *symbol)
{
    return linkage_find(&program, symbol, NULL) != NULL;
}

bool program_imports(const char *symbol)
{
    struct import import;
    for (size_t cursor = 0; linkage_next_import(&program, &cursor, &import);)
        if (import.is_foreign && strcmp(import.name, symbol) == 0)
            return true;
    return false;
}

struct search {
    const char *name;
    void *found;
};

static int stop_at_definition(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    struct linkage module;
    linkage_read(&module, info);
    search->found = linkage_find(&module, search->name, NULL);
    return search->found != NULL;
}

void *process_symbol(const char *name)
{
    struct search search = {name, NULL};
    dl_iterate_phdr(stop_at_definition, &search);
    return search.found;
}

void *binding_symbol(const struct binding *binding, const char *name)
{
    void *symbol = modules_symbol_beside(binding->target, name);
    return symbol ? symbol : process_symbol(name);
}
