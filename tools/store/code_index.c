#include "tools/store/code_index.h"

#include "support/unwind_table.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

struct stretch {
    uint64_t start, end;
    size_t holder;
    uint32_t preference; /* among those with one start; the least wins, and then the first holder */
};

static int by_start(const void *left, const void *right)
{
    const struct stretch *a = left, *b = right;
    return a->start != b->start             ? ORDER_BY(a->start, b->start)
           : a->preference != b->preference ? ORDER_BY(b->preference, a->preference)
                                            : ORDER_BY(b->holder, a->holder);
}

static const struct stretch *stretch_at(struct stretches *stretches, uint64_t address)
{
    if (!stretches->is_made && stretches->count)
        qsort(stretches->items, stretches->count, sizeof *stretches->items, by_start);
    stretches->is_made = true;
    size_t low = 0;
    for (size_t high = stretches->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (stretches->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < stretches->items[low - 1].end ? &stretches->items[low - 1] : NULL;
}

/* In a stripped file the nearest symbol belongs to some other function, so sizes count. */
static void add_symbols(struct code_index *index)
{
    for (int i = 0, count = dwfl_module_getsymtab(index->handle); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name =
            dwfl_module_getsym_info(index->handle, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || !*name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF ||
            GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        const uint32_t binding = GELF_ST_BIND(symbol.st_info);
        *APPEND(index->symbols.items, index->symbols.count) =
            (struct stretch){address, address + symbol.st_size, (size_t)i,
                             binding == STB_LOCAL ? UINT32_MAX : binding};
    }
}

const char *code_index_symbol(struct code_index *index, uint64_t offset, uint64_t *start,
                              uint64_t *end)
{
    if (index->handle && !index->symbols.is_made)
        add_symbols(index);
    const struct stretch *found = stretch_at(&index->symbols, offset);
    if (!found)
        return NULL;
    *start = found->start;
    *end = found->end;
    return dwfl_module_getsym(index->handle, (int)found->holder, &(GElf_Sym){0}, NULL);
}

/* Code that the linker dropped stays in the debug information, at 0. */
static bool add_ranges(struct stretches *stretches, Dwarf_Die *die, size_t holder)
{
    const size_t before = stretches->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start && start < end)
            *APPEND(stretches->items, stretches->count) = (struct stretch){start, end, holder, 0};
    return stretches->count > before;
}

struct code_unit *code_index_unit(struct code_index *index, uint64_t offset)
{
    for (Dwarf_Die *die = NULL; index->handle && !index->unit_stretches.is_made &&
                                (die = dwfl_module_nextcu(index->handle, die, &index->bias));)
        if (add_ranges(&index->unit_stretches, die, index->unit_count))
            APPEND(index->units, index->unit_count)->lines = *die;
    const struct stretch *found = stretch_at(&index->unit_stretches, offset - index->bias);
    struct code_unit *unit = found ? &index->units[found->holder] : NULL;
    uint8_t type;
    if (unit && !unit->scopes.addr &&
        (dwarf_cu_info(unit->lines.cu, NULL, &type, NULL, &unit->scopes, NULL, NULL, NULL) != 0 ||
         type != DW_UT_skeleton || !unit->scopes.addr))
        unit->scopes = unit->lines;
    return unit;
}

/* A lambda's code is within its class, and so within a function. */
static void add_functions(struct code_unit *unit, Dwarf_Die *parent, bool is_local)
{
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            add_ranges(&unit->function_stretches, &die, unit->function_count))
            *APPEND(unit->functions, unit->function_count) = die;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
            tag == DW_TAG_module ||
            (is_local && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)))
            add_functions(unit, &die, is_local || tag == DW_TAG_subprogram);
    }
}

Dwarf_Die *code_unit_function(struct code_unit *unit, Dwarf_Addr address)
{
    if (!unit->function_stretches.is_made)
        add_functions(unit, &unit->scopes, false);
    const struct stretch *found = stretch_at(&unit->function_stretches, address);
    return found ? &unit->functions[found->holder] : NULL;
}

static bool find_segment(Elf *file, uint32_t type, uintptr_t from, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(file, i, segment); i++)
        if (segment->p_type == type && segment->p_vaddr + segment->p_filesz > from)
            return true;
    return false;
}

static bool read_file(void *file, uintptr_t address, void *bytes, size_t size)
{
    GElf_Phdr segment;
    size_t length;
    const char *image = elf_rawfile(file, &length);
    if (!image || !find_segment(file, PT_LOAD, address, &segment) || address < segment.p_vaddr)
        return false;
    const uint64_t place = segment.p_offset + address - segment.p_vaddr;
    if (place > length || size > length - place)
        return false;
    memcpy(bytes, image + place, size);
    return true;
}

uint64_t code_index_unwind_start(const struct code_index *index, uint64_t offset)
{
    GElf_Addr bias = 0;
    GElf_Phdr segment;
    uintptr_t start;
    Elf *file = index->handle ? dwfl_module_getelf(index->handle, &bias) : NULL;
    return file && find_segment(file, PT_GNU_EH_FRAME, 0, &segment) &&
                   unwind_table_function(&(struct unwind_table){segment.p_vaddr, read_file, file},
                                         offset - bias, &start)
               ? start + bias
               : offset;
}

void code_index_clear(struct code_index *index)
{
    for (size_t i = 0; i < index->unit_count; i++) {
        free(index->units[i].function_stretches.items);
        free(index->units[i].functions);
    }
    free(index->units);
    free(index->unit_stretches.items);
    free(index->symbols.items);
}
