/* Calls on files: their time, number and bytes, by region and by file.
 *
 * A call is bracketed by one of the functions that begin it and, if that gave true, by its end. It
 * may also be left by a jump, an exception or cancellation. These never attach a thread or start a
 * session, keep errno, and are safe in a signal handler. */
#ifndef INST_SOURCES_IO_IO_H
#define INST_SOURCES_IO_IO_H

#include "support/base.h"

enum direction { DIRECTION_READ, DIRECTION_WRITE, DIRECTION_NONE };

/* It must lie on the stack, for as long as the call lasts. */
struct io_call {
    struct io_tally *of_region, *of_file;
    int64_t began_at; /* 0 if it takes a shortcut */
};

/* False if the descriptor, or the thread, is not being measured. */
bool io_begin(struct io_call *call, int descriptor);
/* The same pair for a plain read or write of a few bytes, which may take a shortcut. */
bool io_begin_small(struct io_call *call, int descriptor);
void io_end_small(const struct io_call *call, enum direction direction, int64_t bytes);
/* For a call like MPI-IO's, whose inner calls are the library's own and do not count. `file` is one
 * of file_names.h; with NO_FILE, this call does not count either. */
bool io_begin_outer(struct io_call *call, uint32_t file);
/* A failed call's negative result counts as no bytes. Ending a call again only adds its bytes. */
void io_end(const struct io_call *call, enum direction direction, int64_t bytes);

/* A call that opens a file, and so only counts if it turns out to have. The end is always due. */
void io_open_begin(struct io_call *call);
void io_open_end(const struct io_call *call, int descriptor);

/* Bytes that moved with no call of their own to time, also after the program has ended. False if
 * they do not count. */
bool io_add_untimed(int descriptor, enum direction direction, int64_t bytes);
/* Until the calling thread is seen to be itself again, its calls may be those of a child. */
void io_expect_vfork(void);

#endif
