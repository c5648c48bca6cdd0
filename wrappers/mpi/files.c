#include "wrappers/mpi/files.h"

#include "core/quiet.h"
#include "sources/io/file_names.h"
#include "support/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Files that are open beyond these count as ANY_FILE. */
enum { MOST_HANDLES = 1024 };

/* Positions among the arguments. */
enum { OPEN_NAME = 1, OPEN_HANDLE = 4, DELETE_NAME = 0 };

static struct {
    _Atomic word handle; /* or 0 */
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

/* A file's handle is a pointer in every MPI. */
static word handle_behind(word place)
{
    return place ? *(const word *)place : 0;
}

struct naming {
    const char *text;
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
    snprintf(given, sizeof given, "%s", naming->text);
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

static uint32_t file_named(const struct call *call, size_t position)
{
    struct naming naming = {(const char *)call_word(call, position), ANY_FILE};
    if (naming.text)
        errand_run(find_file, &naming);
    return naming.file;
}

static uint32_t file_held(const struct call *call, bool is_closing)
{
    const word handle = is_closing ? handle_behind(call_word(call, 0)) : call_word(call, 0);
    const size_t at = handle ? position_of(handle) : MOST_HANDLES;
    if (at == MOST_HANDLES)
        return ANY_FILE;
    const uint32_t file = handles[at].file;
    if (is_closing)
        handles[at].handle = 0;
    return file;
}

bool file_call_begin(struct file_call *file_call, const char *name, const struct call *call)
{
    const char *verb = file_call->verb = name + strlen("MPI_File_");
    file_call->file = strcmp(verb, "open") == 0     ? file_named(call, OPEN_NAME)
                      : strcmp(verb, "delete") == 0 ? file_named(call, DELETE_NAME)
                                                    : file_held(call, strcmp(verb, "close") == 0);
    return io_begin_outer(&file_call->io, file_call->file);
}

void file_call_end(const struct file_call *file_call, const struct call *call, bool has_succeeded)
{
    io_end(&file_call->io, DIRECTION_NONE, 0);
    if (has_succeeded && strcmp(file_call->verb, "open") == 0)
        add_handle(handle_behind(call_word(call, OPEN_HANDLE)), file_call->file);
}

void file_call_add_bytes(const struct file_call *file_call, uint64_t bytes)
{
    io_end(&file_call->io, strstr(file_call->verb, "read") ? DIRECTION_READ : DIRECTION_WRITE,
           (int64_t)bytes);
}
