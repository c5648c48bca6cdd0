/* MPI-IO as file I/O. A call's time and bytes go to the file that the program named, on the rank
 * that made the call, however the library moves them: by another rank, later, or past POSIX. */
#ifndef INST_WRAPPERS_MPI_FILES_H
#define INST_WRAPPERS_MPI_FILES_H

#include "sources/io/io.h"
#include "wrappers/binding/call.h"

/* It must lie on the stack, for as long as the call lasts. */
struct file_call {
    struct io_call io;
    const char *verb; /* what follows "MPI_File_" */
    uint32_t file;
};

/* Both are called within the call's region. If the first gives true, the second is due. */
bool file_call_begin(struct file_call *file_call, const char *name, const struct call *call);
void file_call_end(const struct file_call *file_call, const struct call *call, bool has_succeeded);
/* After the end, with the call's payload. */
void file_call_add_bytes(const struct file_call *file_call, uint64_t bytes);

#endif
