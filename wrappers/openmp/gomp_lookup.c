#include "wrappers/openmp/gomp.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static int find_segment(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct real_entry *entry = context;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr;
         segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && entry->start >= start &&
            entry->start < start + segment->p_memsz) {
            entry->start = start;
            entry->end = start + segment->p_memsz;
            return 1;
        }
    }
    return 0;
}

const struct real_entry *gomp_look_up(struct entry_cache *cache, const void *code)
{
    static _Thread_local struct real_entry without_memory;
    struct real_entry *kept = malloc(sizeof *kept), *entry = kept ? kept : &without_memory;
    bool is_global, ignored;
    *entry = (struct real_entry){.start = (uintptr_t)code,
                                 .end = (uintptr_t)code + 1,
                                 .function = next_function(cache->name, code, &is_global)};
    entry->thread_number = next_symbol("omp_get_thread_num", entry->function, &ignored);
    entry->team_size = next_symbol("omp_get_num_threads", entry->function, &ignored);
    if (is_global) {
        entry->start = 0;
        entry->end = UINTPTR_MAX;
    } else {
        dl_iterate_phdr(find_segment, entry);
    }
    entry->next = cache->first;
    while (kept && !atomic_compare_exchange_weak(&cache->first, &entry->next, entry))
        continue;
    return entry;
}
