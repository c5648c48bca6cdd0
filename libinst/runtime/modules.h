/* The programs and libraries in this process, so that addresses can be named after the run. */
#ifndef INST_RUNTIME_MODULES_H
#define INST_RUNTIME_MODULES_H

#include "journal/writer.h"

/* Catches up with dlopen and dlclose. Not for signal handlers. */
void modules_refresh(void);
/* The same for a thread that may hold the loader's lock, and so must take none before it. */
void modules_refresh_within_loader(void);
/* Held across fork: a child made during a refresh would inherit the loader's lock, taken. */
void modules_lock(void);
void modules_unlock(void);
/* The module that holds the address, or NO_MODULE, and the address within its file's layout. */
uint32_t modules_find(uintptr_t address, uint64_t *offset);
/* The same for a region's code. Regions go by address, so a later module there is reported. */
uint32_t modules_find_region(uintptr_t address, uint64_t *offset);
void modules_put(struct journal_writer *writer);

#endif
