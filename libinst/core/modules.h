/* The programs and libraries in this process, so that addresses can be named after the run. */
#ifndef INST_CORE_MODULES_H
#define INST_CORE_MODULES_H

#include "format/writer.h"

/* Catches up with dlopen. It takes the loader's lock, so it is called only at the start and from
 * the loader's own calls; the rest takes none. */
void modules_refresh(void);
/* The definition in the module that has this code, which must be loaded. NULL if it has none. */
void *modules_symbol_beside(const void *code, const char *name);
/* The module that holds the address, or NO_MODULE, and the address within its file's layout. */
uint32_t modules_find(uintptr_t address, uint64_t *offset);
/* The same for a region's code. Regions go by address, so a later module there is reported. */
uint32_t modules_find_region(uintptr_t address, uint64_t *offset);
/* The second result of modules_find(), for a module that is known. 0 for NO_MODULE. */
uint64_t modules_offset(uint32_t module, uintptr_t address);
/* False for NO_MODULE. */
bool modules_has_code(uint32_t module, uintptr_t address);
/* The address of its .eh_frame_hdr, or 0. */
uintptr_t modules_unwind_index(uint32_t module);
/* Whether the code is in a module whose file's name starts like this. */
bool modules_is_named(uintptr_t address, const char *start);
void modules_put(struct journal_writer *writer);

#endif
