/* Which file each of the program's descriptors leads to.
 *
 * The kernel is asked when a descriptor is opened or first used, and the answer is kept until the
 * descriptor is closed. So it does not matter where one came from, or what path it was opened by.
 * Only regular files outside the system's folders count. Everything here keeps errno, and is safe
 * in a signal handler. */
#ifndef INST_SOURCES_IO_OPEN_FILES_H
#define INST_SOURCES_IO_OPEN_FILES_H

#include "sources/io/file_names.h"
#include "support/shared.h"

#include <limits.h>

/* The kernel is asked about higher descriptors at each use. */
enum { REMEMBERED_DESCRIPTORS = 65536 };
/* What is remembered, if it is not a file's number. */
enum { FILE_UNKNOWN = NO_FILE, FILE_BEING_ASKED = MOST_FILES, FILE_LEFT_OUT };
extern _Atomic uint16_t open_files[REMEMBERED_DESCRIPTORS] HIDDEN;

static inline uint32_t open_file_recall(int descriptor)
{
    return (unsigned)descriptor < REMEMBERED_DESCRIPTORS ? PEEK(open_files[descriptor])
                                                         : FILE_UNKNOWN;
}

/* Asks the kernel. NO_FILE if the descriptor does not count. */
uint32_t open_file_identify(int descriptor, char scratch[PATH_MAX]);
/* The descriptor does not count, until it is closed. */
void open_file_leave_out(int descriptor);
/* Forgetting too much only means that the kernel is asked again. */
void open_file_forget(int descriptor);
void open_files_forget(unsigned first, unsigned last);

#endif
