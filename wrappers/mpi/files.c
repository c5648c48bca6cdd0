#include "wrappers/mpi/files.h"

#include "core/quiet.h"
#include "sources/io/file_names.h"
#include "support/text.h"
#include "wrappers/binding/bindings.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Files that are open beyond these count as ANY_FILE. */
enum { MOST_HANDLES = 1024 };

/* Positions among the arguments. Fortran has a string's length after the error code. */
enum { OPEN_NAME = 1, OPEN_HANDLE = 4, OPEN_LENGTH = 6, DELETE_NAME = 0, DELETE_LENGTH = 3 };

static struct {
    _Atomic word handle; /* C's, or 0 */
    _Atomic uint32_t file;
} handles[MOST_HANDLES];

static size_t position_of(word handle)
{
    size_t at = 0;
    while (at < MOST_HANDLES && handles[at].handle != handle)
        at++;
    return at;
}

static void add_handle(word handle, uint32_t file)
{
    /* It is still there if its closing was not seen. */
    size_t at = position_of(handle);
    for (word none = 0; at == MOST_HANDLES || handles[at].handle != handle; none = 0) {
        if ((at = position_of(0)) == MOST_HANDLES)
            return;
        atomic_compare_exchange_strong(&handles[at].handle, &none, handle);
    }
    handles[at].file = file;
}

/* A program may open a file in one language and use it in the other. */
static word handle_at(const struct call *call, enum language language, size_t position,
                      bool is_by_reference)
{
    static word (*_Atomic to_c)(int);
    const word given = call_word(call, position);
    if (language == LANGUAGE_C)
        return is_by_reference && given ? *(const word *)given : given;
    if (!to_c)
        to_c = binding_symbol(call->binding, "PMPI_File_f2c");
    const int number = *(const int *)given;
    return to_c ? to_c(number) : (word)number;
}

struct naming {
    const char *text;
    size_t length;
    uint32_t file;
};

/* ROMIO takes "lustre:name" to choose a driver. */
static char *without_driver(char *name)
{
    char *colon = strchr(name, ':');
    if (!colon)
        return name;
    *colon = '\0';
    if (is_one_of(name, "daos gpfs ime lustre nfs panfs pvfs2 quobyte testfs ufs xfs"))
        return colon + 1;
    *colon = ':';
    return name;
}

/* The file need not exist yet. */
static void find_file(void *argument)
{
    struct naming *naming = argument;
    char given[PATH_MAX], folder[PATH_MAX], path[2 * PATH_MAX];
    snprintf(given, sizeof given, "%.*s", (int)naming->length, naming->text);
    char *name = without_driver(given), *slash = strrchr(name, '/');
    if (!realpath(name, path)) {
        if (slash)
            *slash = '\0';
        if (!realpath(!slash ? "." : slash == name ? "/" : name, folder))
            return;
        snprintf(path, sizeof path, "%s/%s", folder[1] ? folder : "", slash ? slash + 1 : name);
    }
    naming->file = file_number(path);
}

static uint32_t file_named(const struct call *call, enum language language, size_t name,
                           size_t length)
{
    struct naming naming = {(const char *)call_word(call, name), PATH_MAX, ANY_FILE};
    if (language == LANGUAGE_FORTRAN) {
        naming.length = (uint32_t)call_word(call, length);
        while (naming.length && naming.text[naming.length - 1] == ' ')
            naming.length--;
        for (; naming.length && naming.text[0] == ' '; naming.length--)
            naming.text++;
    }
    if (naming.text)
        errand_run(find_file, &naming);
    return naming.file;
}

static uint32_t file_held(const struct call *call, enum language language, bool is_closing)
{
    const word handle = handle_at(call, language, 0, is_closing);
    const size_t at = handle ? position_of(handle) : MOST_HANDLES;
    if (at == MOST_HANDLES)
        return ANY_FILE;
    const uint32_t file = handles[at].file;
    if (is_closing)
        handles[at].handle = 0;
    return file;
}

bool file_call_begin(struct file_call *file_call, const char *name, enum language language,
                     const struct call *call)
{
    const char *verb = file_call->verb = name + strlen("MPI_File_");
    file_call->file = strcmp(verb, "open") == 0 ? file_named(call, language, OPEN_NAME, OPEN_LENGTH)
                      : strcmp(verb, "delete") == 0
                          ? file_named(call, language, DELETE_NAME, DELETE_LENGTH)
                          : file_held(call, language, strcmp(verb, "close") == 0);
    return io_begin_outer(&file_call->io, file_call->file);
}

void file_call_end(const struct file_call *file_call, enum language language,
                   const struct call *call, bool has_succeeded)
{
    io_end(&file_call->io, DIRECTION_NONE, 0);
    if (has_succeeded && strcmp(file_call->verb, "open") == 0)
        add_handle(handle_at(call, language, OPEN_HANDLE, true), file_call->file);
}

void file_call_add_bytes(const struct file_call *file_call, uint64_t bytes)
{
    io_end(&file_call->io, strstr(file_call->verb, "read") ? DIRECTION_READ : DIRECTION_WRITE,
           (int64_t)bytes);
}
