#include "core/diversion.h"

#include "support/linkage.h"

#include <stdlib.h>
#include <string.h>

void *their_malloc(size_t size) __asm__("__real_malloc");
void *their_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *their_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *glibc_malloc(size_t size) __asm__("__libc_malloc");

enum {
    /* Above the highest threshold at which glibc turns to mmap(). */
    MAPPED_SIZE = 33 << 20,
    /* Each costs a page. Only libpfm's list of tracepoints, which root alone can read, has more. */
    MOST_BLOCKS = 4000,
    MOST_WORDS = 32,
};

static THREAD_LOCAL int32_t blocks_left;

static struct changed_word {
    struct linkage module;
    void **place, *before;
} words[MOST_WORDS];
static size_t word_count;

static void *shrunk(void *mapped, size_t size)
{
    return mapped ? their_realloc(mapped, size ? size : 1) : NULL;
}

static bool diverts(size_t size)
{
    return blocks_left > 0 && size < MAPPED_SIZE && blocks_left--;
}

static void *diverted_malloc(size_t size)
{
    void *memory = diverts(size) ? shrunk(their_malloc(MAPPED_SIZE), size) : NULL;
    return memory ? memory : their_malloc(size);
}

static void *diverted_calloc(size_t count, size_t size)
{
    size_t total;
    void *memory = __builtin_mul_overflow(count, size, &total) || blocks_left <= 0
                       ? NULL
                       : diverted_malloc(total);
    return memory ? memset(memory, 0, total) : their_calloc(count, size);
}

static void *diverted_realloc(void *memory, size_t size)
{
    return memory ? their_realloc(memory, size) : diverted_malloc(size);
}

static const struct {
    const char *name;
    void *theirs, *ours;
} allocators[] = {{"malloc", their_malloc, diverted_malloc},
                  {"calloc", their_calloc, diverted_calloc},
                  {"realloc", their_realloc, diverted_realloc}};

static void change(const struct linkage *module, void **place, void *function)
{
    const struct changed_word word = {*module, place, *place};
    if (word_count < MOST_WORDS && word.before != function &&
        linkage_write(module, place, (uintptr_t)function))
        words[word_count++] = word;
}

/* Another allocator has ways of its own, and glibc's may have been told to fill each large block.
 */
static bool suits_allocator(void)
{
    void *volatile theirs = their_malloc;
    const char *tunables = getenv("GLIBC_TUNABLES");
    return theirs == glibc_malloc && !getenv("MALLOC_PERTURB_") &&
           !(tunables && strstr(tunables, "perturb"));
}

void diversion_add(const void *function)
{
    struct linkage module;
    struct import import;
    if (!blocks_left || !linkage_of(&module, function))
        return;
    for (size_t cursor = 0; linkage_next_import(&module, &cursor, &import);)
        for (size_t i = 0; i < COUNT_OF(allocators); i++)
            if (strcmp(import.name, allocators[i].name) == 0)
                change(&module, import.place, allocators[i].ours);
}

/* From glibc 2.32 on the loader imports no allocator, but looks it up and keeps it in RELRO. */
static void divert_loader(void)
{
    struct linkage loader;
    diversion_add((const void *)_r_debug.r_brk);
    if (!linkage_of(&loader, (const void *)_r_debug.r_brk))
        return;
    for (size_t s = 0; s < loader.segment_count; s++) {
        const ElfW(Phdr) *segment = &loader.segments[s];
        void **place = (void **)((loader.bias + segment->p_vaddr) & -sizeof *place);
        for (size_t left = segment->p_type == PT_GNU_RELRO ? segment->p_memsz / sizeof *place : 0;
             left--; place++)
            for (size_t i = 0; i < COUNT_OF(allocators); i++)
                if (*place == allocators[i].theirs)
                    change(&loader, place, allocators[i].ours);
    }
}

void diversion_begin(void)
{
    if (!suits_allocator())
        return;
    blocks_left = MOST_BLOCKS;
    diversion_add(glibc_malloc);
    divert_loader();
}

void diversion_end(void)
{
    blocks_left = 0;
    while (word_count) {
        const struct changed_word *word = &words[--word_count];
        linkage_write(&word->module, word->place, (uintptr_t)word->before);
    }
}
