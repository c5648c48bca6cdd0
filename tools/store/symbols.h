/* Names for addresses, from a module's debug information or symbols. It never guesses. */
#ifndef INST_TOOLS_STORE_SYMBOLS_H
#define INST_TOOLS_STORE_SYMBOLS_H

#include "support/text.h"

struct symbols;
struct module;

struct place {
    char *function; /* whose machine code this is; NULL if unknown, like the rest */
    char *inlined;  /* the innermost function inlined here */
    char *owner;    /* for an outlined parallel region, the function that it was written in */
    char *file;
    uint32_t line;
    bool is_system; /* from the C++ library or a system header */
};

struct symbols *symbols_create(void);
void symbols_destroy(struct symbols *symbols);
/* The module belongs to `symbols`. If the file is gone or has another build id, it names nothing.
 */
struct module *symbols_module(struct symbols *symbols, const char *path, const char *build_id);
/* Why the module names nothing, or NULL. */
const char *module_problem(const struct module *module);
/* `is_entry` asks for the line where a function starts, rather than the one being executed. */
void module_locate(struct module *module, uint64_t offset, bool is_entry, struct place *place);
/* The extent of the function that holds the offset. */
bool module_function_range(struct module *module, uint64_t offset, uint64_t *start, uint64_t *end);
/* Where that function starts by the unwind table, which stripping leaves; or else the offset.
 * Accepts NULL. */
uint64_t module_function_start(struct module *module, uint64_t offset);
/* Adds the function and then those inlined there, outermost first, except the standard library's.
 * It adds nothing for code without a symbol. */
void module_functions_at(struct module *module, uint64_t offset, struct strings *functions);
/* Whether the patterns of --inst-include and --inst-exclude leave this function in. */
bool module_keeps_function(struct module *module, const char *name);
bool is_clang_outlined(const char *function);
void place_clear(struct place *place);

#endif
