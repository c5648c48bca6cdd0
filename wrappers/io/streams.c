/* stdio, caught where its buffers meet the kernel.
 *
 * Those calls stay inside the C library, where no import leads to them. But a stream makes them
 * through a table of functions, whose entries for reading, writing and closing are pointed here.
 * So fprintf() and its many spellings cost nothing, and each byte counts once. */
#include "core/ending.h"
#include "core/notes.h"
#include "sources/io/io.h"
#include "sources/io/open_files.h"
#include "support/linkage.h"
#include "wrappers/wrappers.h"

#include <dirent.h>
#include <gnu/libc-version.h>
#include <stdio.h>

/* Positions in glibc's struct _IO_jump_t, which its binary interface fixes. */
enum { ENTRY_READ = 14, ENTRY_WRITE = 15, ENTRY_CLOSE = 17 };

static ssize_t (*file_read)(FILE *, void *, ssize_t);
static ssize_t (*file_write)(FILE *, const void *, ssize_t);
static int (*file_close)(FILE *);
static const void *followed_tables[2];

static ssize_t read_stream(FILE *stream, void *bytes, ssize_t size)
{
    struct io_call io;
    if (!io_begin(&io, stream->_fileno))
        return file_read(stream, bytes, size);
    const ssize_t result = file_read(stream, bytes, size);
    io_end(&io, DIRECTION_READ, result);
    return result;
}

static ssize_t write_stream(FILE *stream, const void *bytes, ssize_t size)
{
    struct io_call io;
    const bool is_timed = io_begin(&io, stream->_fileno);
    if (!is_timed && !ending_has_begun())
        return file_write(stream, bytes, size);
    const ssize_t result = file_write(stream, bytes, size);
    if (is_timed)
        io_end(&io, DIRECTION_WRITE, result);
    if (ending_has_begun() &&
        (is_timed || io_add_untimed(stream->_fileno, DIRECTION_WRITE, result)))
        ending_revise();
    return result;
}

static int close_stream(FILE *stream)
{
    struct io_call io;
    const bool is_timed = io_begin(&io, stream->_fileno);
    open_file_forget(stream->_fileno);
    const int result = file_close(stream);
    if (is_timed)
        io_end(&io, DIRECTION_NONE, 0);
    return result;
}

static bool follow(const struct linkage *c_library, void **table)
{
    return table && table[ENTRY_READ] == (void *)file_read &&
           table[ENTRY_WRITE] == (void *)file_write && table[ENTRY_CLOSE] == (void *)file_close &&
           linkage_write(c_library, &table[ENTRY_CLOSE], (uintptr_t)close_stream) &&
           linkage_write(c_library, &table[ENTRY_READ], (uintptr_t)read_stream) &&
           linkage_write(c_library, &table[ENTRY_WRITE], (uintptr_t)write_stream);
}

void streams_follow(void)
{
    static const char *const names[COUNT_OF(followed_tables)] = {"_IO_file_jumps",
                                                                 "_IO_wfile_jumps"};
    struct linkage c_library = {0};
    linkage_of(&c_library, gnu_get_libc_version());
    file_read = linkage_find(&c_library, "_IO_file_read", NULL);
    file_write = linkage_find(&c_library, "_IO_file_write", NULL);
    file_close = linkage_find(&c_library, "_IO_file_close", NULL);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        void **table = linkage_find(&c_library, names[i], NULL);
        if (follow(&c_library, table))
            followed_tables[i] = table;
        else
            note_add("inst cannot follow this C library's streams, so file I/O leaves out what "
                     "goes through stdio, such as fprintf and fread");
    }
}

/* The table's address comes just after the FILE. One that is mapped to memory has another. */
static bool is_followed(const FILE *stream)
{
    const void *table = *(const void *const *)(stream + 1);
    return table == followed_tables[0] || table == followed_tables[1];
}

static struct outcome on_fopen(struct call *call)
{
    struct io_call io;
    io_open_begin(&io);
    const FILE *stream = (const FILE *)call_forward(call);
    io_open_end(&io, stream ? stream->_fileno : -1);
    /* Its closing would not be seen. */
    if (stream && !is_followed(stream))
        open_file_forget(stream->_fileno);
    return call_return((word)stream);
}

/* The descriptor is replaced or, on failure, closed. */
static struct outcome on_freopen(struct call *call)
{
    const int descriptor = ((const FILE *)call_word(call, 2))->_fileno;
    const struct outcome outcome = on_fopen(call);
    if (!outcome.result)
        open_file_forget(descriptor);
    return outcome;
}

/* These two close a descriptor within the C library. */
static struct outcome on_pclose(struct call *call)
{
    const FILE *stream = (const FILE *)call_word(call, 0);
    if (stream)
        open_file_forget(stream->_fileno);
    return call_pass(call);
}

static struct outcome on_closedir(struct call *call)
{
    DIR *folder = (DIR *)call_word(call, 0);
    if (folder)
        open_file_forget(dirfd(folder));
    return call_pass(call);
}

const struct wrapper stream_wrappers[] = {
    {"fopen", on_fopen, NULL},     {"fopen64", on_fopen, NULL},     {"tmpfile", on_fopen, NULL},
    {"tmpfile64", on_fopen, NULL}, {"freopen", on_freopen, NULL},   {"freopen64", on_freopen, NULL},
    {"pclose", on_pclose, NULL},   {"closedir", on_closedir, NULL}, {0}};
