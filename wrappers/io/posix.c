/* The C library's calls on descriptors, in all their spellings. Fortran's runtimes, C++'s file
 * streams, Python and HDF5 all come this way. */
#include "wrappers/io/posix.h"

#include "sources/io/io.h"
#include "sources/io/open_files.h"
#include "wrappers/wrappers.h"

#include <aio.h>
#include <sys/syscall.h>

static inline struct outcome transfer(struct call *call, size_t first, enum direction direction)
{
    struct io_call io;
    if (!io_begin(&io, (int)call_word(call, first)))
        return call_pass(call);
    const word result = first ? call_forward_words(call, first + 6) : call_forward(call);
    io_end(&io, direction, (ssize_t)result);
    return call_return(result);
}

/* For a call whose third word is its size. */
static inline struct outcome transfer_buffer(struct call *call, enum direction direction)
{
    enum { SMALL = 4096 };
    struct io_call io;
    if (call_word(call, 2) > SMALL)
        return transfer(call, 0, direction);
    if (!io_begin_small(&io, (int)call_word(call, 0)))
        return call_pass(call);
    const word result = call_forward(call);
    io_end_small(&io, direction, (ssize_t)result);
    return call_return(result);
}

static struct outcome on_read(struct call *call)
{
    return transfer_buffer(call, DIRECTION_READ);
}

static struct outcome on_write(struct call *call)
{
    return transfer_buffer(call, DIRECTION_WRITE);
}

static struct outcome on_readv(struct call *call)
{
    return transfer(call, 0, DIRECTION_READ);
}

static struct outcome on_writev(struct call *call)
{
    return transfer(call, 0, DIRECTION_WRITE);
}

static struct outcome on_upkeep(struct call *call)
{
    return transfer(call, 0, DIRECTION_NONE);
}

/* Between two files, the time goes to the one that is written. */
static struct outcome copy(struct call *call, size_t first, size_t from, size_t to)
{
    const int source = (int)call_word(call, first + from);
    struct io_call io;
    if (!io_begin(&io, (int)call_word(call, first + to))) {
        if (!io_begin(&io, source))
            return call_pass(call);
        to = from;
    }
    const word result = call_forward_words(call, first + 6);
    io_end(&io, to == from ? DIRECTION_READ : DIRECTION_WRITE, (ssize_t)result);
    if (to != from)
        io_add_untimed(source, DIRECTION_READ, (ssize_t)result);
    return call_return(result);
}

static struct outcome on_sendfile(struct call *call)
{
    return copy(call, 0, 1, 0);
}

static struct outcome on_copy_range(struct call *call)
{
    return copy(call, 0, 0, 2);
}

/* The C library's threads move these bytes. It notes which way in the request's lowest bits. */
static struct outcome on_aio_return(struct call *call)
{
    const struct aiocb *request = (const struct aiocb *)call_word(call, 0);
    const word result = call_forward(call);
    io_add_untimed(request->aio_fildes,
                   request->aio_lio_opcode & LIO_WRITE ? DIRECTION_WRITE : DIRECTION_READ,
                   (ssize_t)result);
    return call_return(result);
}

static struct outcome on_open(struct call *call)
{
    struct io_call io;
    io_open_begin(&io);
    const word result = call_forward(call);
    io_open_end(&io, (int)result);
    return call_return(result);
}

/* Shared memory is no file, though it lies in /dev/shm. Before glibc 2.34 this calls open(). */
static struct outcome on_shm_open(struct call *call)
{
    struct io_call io;
    const bool has_begun = io_begin_outer(&io, NO_FILE);
    const word result = call_forward(call);
    if (has_begun)
        io_end(&io, DIRECTION_NONE, 0);
    open_file_leave_out((int)result);
    return call_return(result);
}

/* A child of vfork shares the thread's record. */
static struct outcome on_vfork(struct call *call)
{
    io_expect_vfork();
    return call_pass(call);
}

/* Programs close thousands of numbers blindly, so the kernel is not asked about unknown ones. */
struct outcome posix_close_file(struct call *call, size_t first)
{
    const int descriptor = (int)call_word(call, first);
    struct io_call io;
    const bool is_timed = open_file_recall(descriptor) != FILE_UNKNOWN && io_begin(&io, descriptor);
    open_file_forget(descriptor);
    if (!is_timed)
        return call_pass(call);
    const word result = call_forward(call);
    io_end(&io, DIRECTION_NONE, 0);
    return call_return(result);
}

struct outcome posix_system_call(struct call *call)
{
    switch ((int)call_word(call, 0)) {
    case SYS_read:
    case SYS_readv:
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
        return transfer(call, 1, DIRECTION_READ);
    case SYS_write:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
        return transfer(call, 1, DIRECTION_WRITE);
    case SYS_sendfile:
        return copy(call, 1, 1, 0);
    case SYS_copy_file_range:
        return copy(call, 1, 0, 2);
    default:
        return call_pass(call);
    }
}

/* clang-format off */
#define ONE(symbol, run) {symbol, run, NULL}
#define AND_64(start, end, run) ONE(start end, run), ONE(start "64" end, run)
const struct wrapper posix_wrappers[] = {
    ONE("read", on_read), ONE("__read", on_read), ONE("__read_chk", on_read), ONE("readv", on_readv),
    AND_64("pread", "", on_read), ONE("__pread64", on_read), AND_64("__pread", "_chk", on_read),
    AND_64("preadv", "", on_readv), ONE("preadv2", on_readv), ONE("preadv64v2", on_readv),

    ONE("write", on_write), ONE("__write", on_write), ONE("writev", on_writev),
    AND_64("pwrite", "", on_write), ONE("__pwrite64", on_write),
    AND_64("pwritev", "", on_writev), ONE("pwritev2", on_writev), ONE("pwritev64v2", on_writev),

    AND_64("sendfile", "", on_sendfile), ONE("copy_file_range", on_copy_range),
    ONE("splice", on_copy_range), AND_64("aio_return", "", on_aio_return),

    ONE("fsync", on_upkeep), ONE("fdatasync", on_upkeep), ONE("sync_file_range", on_upkeep),
    ONE("syncfs", on_upkeep), AND_64("ftruncate", "", on_upkeep),
    AND_64("fallocate", "", on_upkeep), AND_64("posix_fallocate", "", on_upkeep),

    AND_64("open", "", on_open), AND_64("__open", "", on_open), AND_64("__open", "_2", on_open),
    AND_64("openat", "", on_open), AND_64("__openat", "_2", on_open), AND_64("creat", "", on_open),
    AND_64("mkstemp", "", on_open), AND_64("mkstemps", "", on_open),
    AND_64("mkostemp", "", on_open), AND_64("mkostemps", "", on_open),

    ONE("shm_open", on_shm_open), ONE("vfork", on_vfork), {0}};
/* clang-format on */
