/* A loaded module's dynamic symbols, read from its memory: what it defines, and the words in which
 * the loader has put, or will put, the addresses of what it imports.
 *
 * Unlike dlsym(), this takes no lock, allocates nothing and leaves dlerror() alone. */
#ifndef INST_SUPPORT_LINKAGE_H
#define INST_SUPPORT_LINKAGE_H

#include "support/base.h"

#include <link.h>

enum { MOST_RANGES = 8 };

struct linkage {
    uintptr_t bias, start, end;
    /* What is mapped of that. Other modules can lie in the gaps. */
    struct address_range {
        uintptr_t start, end;
    } ranges[MOST_RANGES];
    size_t range_count;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const ElfW(Sym) * symbols; /* NULL if it has none */
    const char *strings;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash, *sysv_hash;
    struct {
        ElfW(Rela) * items;
        size_t count;
    } calls, others; /* relocations */
};

enum import_kind {
    IMPORT_CALL,    /* the word behind a PLT entry; the loader may fill it at the first call */
    IMPORT_ADDRESS, /* a word of the GOT */
    IMPORT_DATA,    /* a variable of the module's, which may have changed since */
};

struct import {
    enum import_kind kind;
    const char *name;
    bool is_foreign;   /* the module does not define it */
    bool is_versioned; /* it was linked against a library that has symbol versions */
    void **place;
    ElfW(Rela) * relocation;
};

void linkage_read(struct linkage *linkage, const struct dl_phdr_info *module);
/* Of the module that holds the address; false if none does. This one takes the loader's lock. */
bool linkage_of(struct linkage *linkage, const void *address);

/* This one still answers after the module has been unloaded. */
bool linkage_holds(const struct linkage *linkage, const void *address);

/* `cursor` starts at 0. */
bool linkage_next_import(const struct linkage *linkage, size_t *cursor, struct import *import);
/* The module's own definition, or NULL. With `wanted`, only a function at that address. */
void *linkage_find(const struct linkage *linkage, const char *name, const void *wanted);
/* Stores a word in the module, in a read-only page too. False if the system forbids it. */
bool linkage_write(const struct linkage *linkage, void *place, uintptr_t word);

#endif
