/* Finds what holds an address in a module, by binary search. libdw's own searches are linear, which
 * is too slow for the thousands of addresses in call stacks. Each index is made when first needed.
 */
#ifndef INST_TOOLS_STORE_CODE_INDEX_H
#define INST_TOOLS_STORE_CODE_INDEX_H

#include "support/base.h"

#include <elfutils/libdwfl.h>

struct stretches {
    struct stretch *items;
    size_t count;
    bool is_made;
};

/* A compilation unit. The two entries differ under split DWARF, where the scopes are in a .dwo. */
struct code_unit {
    Dwarf_Die lines, scopes;
    struct stretches function_stretches;
    Dwarf_Die *functions;
    size_t function_count;
};

/* It starts out zeroed but for the handle, which may be NULL. */
struct code_index {
    Dwfl_Module *handle;
    struct stretches symbols, unit_stretches;
    struct code_unit *units;
    size_t unit_count;
    Dwarf_Addr bias; /* an offset less this is an address of the debug information */
};

/* These give NULL where nothing holds it. */
const char *code_index_symbol(struct code_index *index, uint64_t offset, uint64_t *start,
                              uint64_t *end);
struct code_unit *code_index_unit(struct code_index *index, uint64_t offset);
Dwarf_Die *code_unit_function(struct code_unit *unit, Dwarf_Addr address);
/* The start of the function by the unwind table, or else the offset itself. */
uint64_t code_index_unwind_start(const struct code_index *index, uint64_t offset);
void code_index_clear(struct code_index *index);

#endif
