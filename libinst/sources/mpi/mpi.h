/* MPI calls as regions, and the way to what else is kept of them. Harmless when inst is not
 * measuring. */
#ifndef INST_SOURCES_MPI_MPI_H
#define INST_SOURCES_MPI_MPI_H

#include "sources/mpi/episodes.h"

/* Memory that a thread's calls may use. It is never given back, since MPI may still be using it. */
struct call_scratch {
    void *memory;
    size_t capacity;
};

struct mpi_call {
    struct cell *cell;
    int64_t began_at, ended_at;
    struct caller *caller; /* once it has ended */
    /* The thread's. */
    struct episode *episode;
    struct call_scratch *scratch;
};

/* Enters the call whose name is this static string. `frame` is an address on the stack that lives
 * as long as the call. False if it is not being measured. With `is_binding`, the next call of that
 * name within it takes it over, and is given true as well. */
bool mpi_call_begin(struct mpi_call *call, const char *name, uintptr_t frame,
                    const void *return_address, bool is_binding);
/* Leaves it, and counts it at its site. If this gives true, mpi_leave() is due. */
bool mpi_call_end(struct mpi_call *call);

/* Between these the thread is inside inst, and may lock the registry. */
bool mpi_enter(void);
void mpi_leave(void);

#endif
