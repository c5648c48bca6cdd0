#include "support/linkage.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL = R_X86_64_JUMP_SLOT, ADDRESS = R_X86_64_GLOB_DAT, DATA = R_X86_64_64 };
#elif defined(__aarch64__)
enum { CALL = R_AARCH64_JUMP_SLOT, ADDRESS = R_AARCH64_GLOB_DAT, DATA = R_AARCH64_ABS64 };
#else
#error "inst runs on x86-64 and AArch64"
#endif

static void read_dynamic(struct linkage *linkage, const ElfW(Dyn) * entry)
{
    size_t relative = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias in place, unless the section is read-only. */
        const uintptr_t value = entry->d_un.d_val;
        void *address = (void *)(value < linkage->bias ? linkage->bias + value : value);
        switch (entry->d_tag) {
        case DT_SYMTAB:
            linkage->symbols = address;
            break;
        case DT_STRTAB:
            linkage->strings = address;
            break;
        case DT_VERSYM:
            linkage->versions = address;
            break;
        case DT_GNU_HASH:
            linkage->gnu_hash = address;
            break;
        case DT_HASH:
            linkage->sysv_hash = address;
            break;
        case DT_JMPREL:
            linkage->calls.items = address;
            break;
        case DT_PLTRELSZ:
            linkage->calls.count = value / sizeof(ElfW(Rela));
            break;
        case DT_RELA:
            linkage->others.items = address;
            break;
        case DT_RELASZ:
            linkage->others.count = value / sizeof(ElfW(Rela));
            break;
        case DT_RELACOUNT:
            relative = value;
            break;
        default:
            break;
        }
    }
    /* These come first, are the great majority, and name no symbol. */
    if (relative && relative <= linkage->others.count) {
        linkage->others.items += relative;
        linkage->others.count -= relative;
    }
}

void linkage_read(struct linkage *linkage, const struct dl_phdr_info *module)
{
    *linkage = (struct linkage){.bias = module->dlpi_addr,
                                .segments = module->dlpi_phdr,
                                .segment_count = module->dlpi_phnum};
    for (size_t i = 0; i < linkage->segment_count; i++) {
        const ElfW(Phdr) *segment = &linkage->segments[i];
        const uintptr_t start = linkage->bias + segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            read_dynamic(linkage, (const void *)start);
        if (segment->p_type != PT_LOAD)
            continue;
        /* They come in rising order. */
        if (linkage->range_count < MOST_RANGES)
            linkage->ranges[linkage->range_count++].start = start;
        linkage->end = linkage->ranges[linkage->range_count - 1].end = start + segment->p_memsz;
    }
    linkage->start = linkage->ranges[0].start;
}

bool linkage_holds(const struct linkage *linkage, const void *address)
{
    const uintptr_t at = (uintptr_t)address;
    for (size_t i = 0; at >= linkage->start && at < linkage->end && i < linkage->range_count; i++)
        if (at >= linkage->ranges[i].start && at < linkage->ranges[i].end)
            return true;
    return false;
}

struct search {
    struct linkage *linkage;
    const void *address;
};

static int stop_at_holder(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    linkage_read(search->linkage, module);
    return linkage_holds(search->linkage, search->address);
}

bool linkage_of(struct linkage *linkage, const void *address)
{
    return dl_iterate_phdr(stop_at_holder, &(struct search){linkage, address}) != 0;
}

bool linkage_next_import(const struct linkage *linkage, size_t *cursor, struct import *import)
{
    while (linkage->symbols && *cursor < linkage->calls.count + linkage->others.count) {
        const size_t at = (*cursor)++;
        const bool is_call = at < linkage->calls.count;
        ElfW(Rela) *relocation =
            is_call ? &linkage->calls.items[at] : &linkage->others.items[at - linkage->calls.count];
        const uint64_t type = ELF64_R_TYPE(relocation->r_info);
        if ((is_call ? type != CALL : type != ADDRESS && type != DATA) || relocation->r_addend)
            continue;
        const size_t symbol = ELF64_R_SYM(relocation->r_info);
        *import = (struct import){is_call           ? IMPORT_CALL
                                  : type == ADDRESS ? IMPORT_ADDRESS
                                                    : IMPORT_DATA,
                                  linkage->strings + linkage->symbols[symbol].st_name,
                                  linkage->symbols[symbol].st_shndx == SHN_UNDEF,
                                  linkage->versions && linkage->versions[symbol] > VER_NDX_GLOBAL,
                                  (void **)(linkage->bias + relocation->r_offset),
                                  relocation};
        return true;
    }
    return false;
}

static void *definition(const struct linkage *linkage, uint32_t index, const char *name,
                        const void *wanted)
{
    const ElfW(Sym) *symbol = &linkage->symbols[index];
    void *address = (void *)(linkage->bias + symbol->st_value);
    return symbol->st_shndx != SHN_UNDEF &&
                   (!wanted || (address == wanted && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)) &&
                   strcmp(linkage->strings + symbol->st_name, name) == 0
               ? address
               : NULL;
}

/* The table is four words, a Bloom filter, buckets, and chains whose last entry is odd. */
static void *find_by_gnu_hash(const struct linkage *linkage, const char *name, const void *wanted)
{
    const uint32_t bucket_count = linkage->gnu_hash[0], first = linkage->gnu_hash[1];
    const uint32_t *buckets = linkage->gnu_hash + 4 + 2 * (size_t)linkage->gnu_hash[2];
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        void *address = definition(linkage, index, name, wanted);
        if (address || buckets[bucket_count + index - first] % 2)
            return address;
    }
    return NULL;
}

void *linkage_find(const struct linkage *linkage, const char *name, const void *wanted)
{
    if (linkage->symbols && linkage->gnu_hash)
        return find_by_gnu_hash(linkage, name, wanted);
    void *address = NULL;
    const uint32_t count = linkage->symbols && linkage->sysv_hash ? linkage->sysv_hash[1] : 0;
    for (uint32_t index = 0; index < count && !address; index++)
        address = definition(linkage, index, name, wanted);
    return address;
}

static int protection_of(const struct linkage *linkage, uintptr_t address, uintptr_t page_size)
{
    int protection = PROT_READ | PROT_WRITE;
    for (size_t i = 0; i < linkage->segment_count; i++) {
        const ElfW(Phdr) *segment = &linkage->segments[i];
        const uintptr_t start = linkage->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & -page_size) &&
            address < (end & -page_size))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

/* Another tool may have opened the page, and count on it staying so. The kernel adds 0 to a word.
 */
static bool is_writable_now(void *place)
{
    const int error = errno;
    uint32_t nobody_waits = 0;
    const bool ok = syscall(SYS_futex, &nobody_waits, FUTEX_WAKE_OP_PRIVATE, 0, 0, place,
                            FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
    errno = error;
    return ok;
}

bool linkage_write(const struct linkage *linkage, void *place, uintptr_t word)
{
    const uintptr_t page_size = (uintptr_t)getpagesize();
    void *page = (void *)((uintptr_t)place & -page_size);
    const int protection = protection_of(linkage, (uintptr_t)place, page_size);
    const bool is_writable = is_writable_now(place);
    if (!is_writable && mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return false;
    __atomic_store_n((uintptr_t *)place, word, __ATOMIC_RELEASE);
    if (!is_writable)
        mprotect(page, page_size, protection);
    return true;
}
