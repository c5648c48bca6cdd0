#include "runtime/modules.h"

#include "runtime/quiet.h"
#include "runtime/runtime.h"
#include "support/text.h"

#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MODULES = 4096, MAX_BUILD_ID = 32 };

struct module {
    uintptr_t bias, start, end;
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
    module->bias = info->dlpi_addr;
    module->name_hash = name_hash;
    module->start = UINTPTR_MAX;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id(info, segment, module->build_id);
        if (segment->p_type == PT_LOAD && start < module->start)
            module->start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > module->end)
            module->end = start + segment->p_memsz;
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
    for (uint32_t i = 0; i < module_count; i++) {
        if (modules[i]->bias == info->dlpi_addr && modules[i]->name_hash == name_hash) {
            modules[i]->last_seen = now;
            return 0;
        }
    }
    struct module *module = module_count < MAX_MODULES ? describe(info, name_hash) : NULL;
    for (uint32_t i = 0; module && i < module_count; i++)
        if (modules[i]->has_regions && modules[i]->start < module->end &&
            module->start < modules[i]->end)
            session_note("a library was loaded where an unloaded one had been; their parallel "
                         "regions and functions may be mixed up");
    if (module) {
        module->last_seen = now;
        modules[module_count] = module;
        module_count++;
    }
    return 0;
}

static pthread_mutex_t refreshing = PTHREAD_MUTEX_INITIALIZER;

void modules_lock(void)
{
    pthread_mutex_lock(&refreshing);
}

void modules_unlock(void)
{
    pthread_mutex_unlock(&refreshing);
}

/* The loader's lock lets only one thread at a time into visit(). */
void modules_refresh_within_loader(void)
{
    uint64_t changes = 0;
    dl_iterate_phdr(visit, &changes);
    known_changes = changes;
}

void modules_refresh(void)
{
    modules_lock();
    modules_refresh_within_loader();
    modules_unlock();
}

uint32_t modules_find(uintptr_t address, uint64_t *offset)
{
    uint32_t found = NO_MODULE;
    /* An unloaded module still serves, until another takes its place. */
    for (uint32_t i = 0, count = module_count; i < count; i++)
        if (address >= modules[i]->start && address < modules[i]->end &&
            (found == NO_MODULE || modules[i]->last_seen > modules[found]->last_seen))
            found = i;
    *offset = found == NO_MODULE ? address : address - modules[found]->bias;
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

void modules_put(struct journal_writer *writer)
{
    for (uint32_t i = 0, count = module_count; i < count; i++) {
        const char *const strings[] = {modules[i]->path, modules[i]->build_id, NULL};
        journal_put(writer, ITEM_MODULE, NULL, 0, modules[i]->used ? strings : NULL);
    }
}
