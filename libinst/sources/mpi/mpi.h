/* MPI calls as regions, and the bytes that they move. Harmless when inst is not measuring. */
#ifndef INST_SOURCES_MPI_MPI_H
#define INST_SOURCES_MPI_MPI_H

#include "support/base.h"

struct cell;

/* Enters the call whose name is this static string. `frame` is an address on the stack that lives
 * as long as the call. NULL if it is not being measured. */
struct cell *mpi_call_begin(const char *name, uintptr_t frame);
void mpi_call_end(struct cell *call);
/* After mpi_call_end(), on the same thread. */
void mpi_call_add_bytes(struct cell *call, uint64_t bytes);

#endif
