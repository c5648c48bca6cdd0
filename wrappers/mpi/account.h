/* Turns an MPI call's arguments into what the MPI source keeps: bytes, peers, episodes and matches.
 * The library must be known. */
#ifndef INST_WRAPPERS_MPI_ACCOUNT_H
#define INST_WRAPPERS_MPI_ACCOUNT_H

#include "wrappers/mpi/requests.h"

/* Inside inst, after a call that succeeded. Returns the bytes that it moved. */
uint64_t account_for(const struct arguments *arguments, const struct mpi_call *call,
                     struct claim claim);

#endif
