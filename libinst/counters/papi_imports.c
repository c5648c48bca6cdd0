#include "counters/papi_imports.h"

#include "counters/kernel.h"
#include "support/descriptors.h"
#include "support/linkage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* PAPI is given a counter's handle plus this, which no real descriptor reaches. */
enum { FIRST_ALIAS = 0x7fff0000 };
enum { THREAD_DATA_SIZE = 256 };

static THREAD_LOCAL struct {
    int32_t leader;
    size_t count;
} last_group;
THREAD_LOCAL struct group_times papi_imports_times;

int32_t papi_imports_last_group(size_t *count)
{
    *count = last_group.count;
    return last_group.leader;
}

static long own_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number != SYS_perf_event_open)
        return syscall(number, a, b, c, d, e, f);
    const int32_t leader = (int)d >= FIRST_ALIAS ? (int)d - FIRST_ALIAS : -1;
    const int32_t handle = kernel_open_grouped((void *)a, (pid_t)b, (int32_t)c, leader);
    last_group.count = leader < 0 ? 1 : last_group.count + 1;
    last_group.leader = leader < 0 ? handle : leader;
    return handle < 0 ? -1 : FIRST_ALIAS + handle;
}

static ssize_t own_read(int file, void *buffer, size_t size)
{
    return file >= FIRST_ALIAS
               ? kernel_read_words(file - FIRST_ALIAS, buffer, size, &papi_imports_times)
               : read(file, buffer, size);
}

static int own_ioctl(int file, unsigned long request, uintptr_t argument)
{
    return file >= FIRST_ALIAS ? descriptor_control(file - FIRST_ALIAS, request, argument)
                               : ioctl(file, request, argument);
}

static void *own_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (file < FIRST_ALIAS)
        return mmap(address, size, protection, flags, file, offset);
    /* A blank page keeps PAPI from reading in user space, where it would scale each count by the
     * times of the whole run, and keep those to itself. */
    if (kernel_times_groups())
        return mmap(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    void *pages =
        mmap(address, size, protection, flags, descriptor_pin(file - FIRST_ALIAS), offset);
    descriptor_unpin(file - FIRST_ALIAS);
    return pages;
}

static int own_close(int file)
{
    if (file < FIRST_ALIAS)
        return close(file);
    descriptor_close(file - FIRST_ALIAS);
    return 0;
}

/* The C library must not be handed inst's memory to enlarge. */
static ssize_t own_getdelim(char **line, size_t *size, int delimiter, FILE *file)
{
    free(*line);
    *line = NULL;
    return getdelim(line, size, delimiter, file);
}

static ssize_t own_getline(char **line, size_t *size, FILE *file)
{
    return own_getdelim(line, size, '\n', file);
}

/* The loader would take each thread's copy of PAPI's thread-local data from malloc(), and end the
 * process if that failed. On AArch64 it finds room beside the thread's own. */
static struct {
    const void *image;
    size_t image_size;
} thread_data;

struct tls_index {
    size_t module, offset;
};

static void *own_tls_get_addr(const struct tls_index *index)
{
    static THREAD_LOCAL _Alignas(16) char block[THREAD_DATA_SIZE];
    static THREAD_LOCAL bool is_filled;
    if (UNLIKELY(!is_filled))
        memcpy(block, thread_data.image, thread_data.image_size);
    is_filled = true;
    return block + index->offset;
}

static bool can_hold_thread_data(const struct linkage *library)
{
    for (size_t i = 0; i < library->others.count; i++) {
        const ElfW(Sym) *symbol = &library->symbols[ELF64_R_SYM(library->others.items[i].r_info)];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_TLS && symbol->st_shndx == SHN_UNDEF)
            return false; /* it uses another library's as well */
    }
    for (size_t i = 0; i < library->segment_count; i++) {
        const ElfW(Phdr) *segment = &library->segments[i];
        if (segment->p_type == PT_TLS && segment->p_memsz <= THREAD_DATA_SIZE &&
            segment->p_align <= 16) {
            thread_data.image = (const void *)(library->bias + segment->p_vaddr);
            thread_data.image_size = segment->p_filesz;
        }
    }
    return thread_data.image != NULL;
}

bool papi_imports_replace(const void *function)
{
    struct linkage library;
    struct import import;
    bool ok = linkage_of(&library, function);
    const struct {
        const char *name;
        const void *function;
    } replacements[] = {
        {"syscall", own_syscall},
        {"read", own_read},
        {"__read_chk", own_read},
        {"ioctl", own_ioctl},
        {"mmap", own_mmap},
        {"mmap64", own_mmap},
        {"close", own_close},
        {"malloc", malloc},
        {"calloc", calloc},
        {"realloc", realloc},
        {"free", free},
        {"strdup", strdup},
        {"getline", own_getline},
        {"getdelim", own_getdelim},
        {"__getdelim", own_getdelim},
        {"__tls_get_addr", ok && can_hold_thread_data(&library) ? own_tls_get_addr : NULL},
    };
    for (size_t cursor = 0; ok && linkage_next_import(&library, &cursor, &import);)
        for (size_t i = 0; ok && i < COUNT_OF(replacements); i++)
            if (replacements[i].function && strcmp(import.name, replacements[i].name) == 0)
                ok = linkage_write(&library, import.place, (uintptr_t)replacements[i].function);
    return ok;
}
