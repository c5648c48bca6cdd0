#include "core/modules.h"

#include "core/notes.h"
#include "core/pages.h"
#include "support/linkage.h"
#include "support/text.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MODULES = 4096, MAX_BUILD_ID = 32 };

struct module {
    struct linkage linkage;
    struct address_range code;
    uintptr_t unwind_index;
    uint64_t name_hash;
    _Atomic uint64_t last_seen; /* the loader's change count when it was last there */
    atomic_bool used, has_regions;
    char build_id[2 * MAX_BUILD_ID + 1];
    char path[];
};

/* Entries are never removed: a snapshot may be reading them. */
static struct module *modules[MAX_MODULES];
static _Atomic uint32_t module_count;
static _Atomic uint64_t known_changes;

static void read_build_id(const struct dl_phdr_info *info, const ElfW(Phdr) * segment, char *hex)
{
    const unsigned char *at = (const void *)(info->dlpi_addr + segment->p_vaddr),
                        *end = at + segment->p_memsz;
    while (at + sizeof(ElfW(Nhdr)) <= end) {
        const ElfW(Nhdr) *note = (const void *)at;
        const unsigned char *bytes = at + sizeof *note + ((note->n_namesz + 3) & ~3U);
        at = bytes + ((note->n_descsz + 3) & ~3U);
        if (note->n_type == NT_GNU_BUILD_ID && at <= end)
            for (size_t i = 0; i < note->n_descsz && i < MAX_BUILD_ID; i++)
                snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
    }
}

static struct module *describe(const struct dl_phdr_info *info, uint64_t name_hash)
{
    char path[PATH_MAX];
    if (!realpath(info->dlpi_name[0] ? info->dlpi_name : "/proc/self/exe", path) ||
        strstr(path, "/memfd:"))
        snprintf(path, sizeof path, "%s",
                 starts_with(info->dlpi_name, "/proc/") ? INST_PAPI_LIBRARY : info->dlpi_name);
    struct module *module = arena_alloc(sizeof *module + strlen(path) + 1);
    if (!module)
        return NULL;
    memcpy(module->path, path, strlen(path));
    linkage_read(&module->linkage, info);
    module->name_hash = name_hash;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id(info, segment, module->build_id);
        else if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_index = start;
        else if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
            module->code = (struct address_range){module->code.end ? module->code.start : start,
                                                  start + segment->p_memsz};
    }
    return module;
}

static int visit(struct dl_phdr_info *info, size_t size, void *changes)
{
    (void)size;
    const uint64_t now = *(uint64_t *)changes = info->dlpi_adds + info->dlpi_subs;
    if (now == known_changes)
        return 1;
    const uint64_t name_hash = hash_bytes(HASH_START, info->dlpi_name, strlen(info->dlpi_name));
    struct linkage linkage;
    linkage_read(&linkage, info);
    for (uint32_t i = 0; i < module_count; i++) {
        if (modules[i]->name_hash == name_hash &&
            memcmp(&modules[i]->linkage, &linkage, sizeof linkage) == 0) {
            modules[i]->last_seen = now;
            return 0;
        }
    }
    struct module *module = module_count < MAX_MODULES ? describe(info, name_hash) : NULL;
    for (uint32_t i = 0; module && i < module_count; i++)
        if (modules[i]->has_regions && modules[i]->linkage.start < module->linkage.end &&
            module->linkage.start < modules[i]->linkage.end)
            note_add("a library was loaded where an unloaded one had been; their parallel "
                     "regions and functions may be mixed up");
    if (module) {
        module->last_seen = now;
        modules[module_count] = module;
        module_count++;
    }
    return 0;
}

/* The loader's lock lets only one thread at a time into visit(). */
void modules_refresh(void)
{
    uint64_t changes = 0;
    dl_iterate_phdr(visit, &changes);
    known_changes = changes;
}

static uint32_t holder_of(uintptr_t address)
{
    uint32_t found = NO_MODULE;
    /* An unloaded module still serves, until another takes its place. */
    for (uint32_t i = 0, count = module_count; i < count; i++)
        if (linkage_holds(&modules[i]->linkage, (const void *)address) &&
            (found == NO_MODULE || modules[i]->last_seen > modules[found]->last_seen))
            found = i;
    return found;
}

void *modules_symbol_beside(const void *code, const char *name)
{
    const uint32_t found = holder_of((uintptr_t)code);
    return found == NO_MODULE ? NULL : linkage_find(&modules[found]->linkage, name, NULL);
}

uint32_t modules_find(uintptr_t address, uint64_t *offset)
{
    const uint32_t found = holder_of(address);
    *offset = found == NO_MODULE ? address : address - modules[found]->linkage.bias;
    if (found != NO_MODULE)
        modules[found]->used = true;
    return found;
}

uint32_t modules_find_region(uintptr_t address, uint64_t *offset)
{
    const uint32_t found = modules_find(address, offset);
    if (found != NO_MODULE)
        modules[found]->has_regions = true;
    return found;
}

uint64_t modules_offset(uint32_t module, uintptr_t address)
{
    return module == NO_MODULE ? 0 : address - modules[module]->linkage.bias;
}

bool modules_has_code(uint32_t module, uintptr_t address)
{
    return module != NO_MODULE && address >= modules[module]->code.start &&
           address < modules[module]->code.end;
}

uintptr_t modules_unwind_index(uint32_t module)
{
    return modules[module]->unwind_index;
}

bool modules_is_named(uintptr_t address, const char *start)
{
    const uint32_t found = holder_of(address);
    return found != NO_MODULE && starts_with(path_basename(modules[found]->path), start);
}

void modules_put(struct journal_writer *writer)
{
    for (uint32_t i = 0, count = module_count; i < count; i++) {
        const char *const strings[] = {modules[i]->path, modules[i]->build_id, NULL};
        journal_put(writer, ITEM_MODULE, NULL, 0, modules[i]->used ? strings : NULL);
    }
}
