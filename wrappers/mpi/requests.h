/* Follows the requests whose bytes cannot be counted when they are made: a receive's come with its
 * status, and a persistent request's with each start. They go to the call that posted the message.
 *
 * A call that completes requests wipes their handles, and another thread may at once be given the
 * same ones. So the call claims its requests beforehand, and nobody else finds them meanwhile.
 *
 * The thread must be inside inst, with the registry unlocked. */
#ifndef INST_WRAPPERS_MPI_REQUESTS_H
#define INST_WRAPPERS_MPI_REQUESTS_H

#include "sources/mpi/mpi.h"
#include "wrappers/mpi/payload.h"

/* A call's requests by their places, with NULL for those that are not followed. */
struct claim {
    struct request **requests;
    size_t count; /* 0 if none is */
};

/* After a call that made one. */
void request_add(const struct arguments *arguments, const struct mpi_call *call,
                 struct payload payload);
/* Before a call that frees one. */
void request_forget(const struct arguments *arguments);

/* Before a call with ARG_REQUESTS. Statuses that it ignores may be swapped for inst's. */
struct claim requests_claim(const struct arguments *arguments, const struct mpi_call *call);
/* One of these is then due. They count what was started or received, and return its volume. */
struct volume requests_start(struct claim claim, const struct arguments *arguments,
                             const struct mpi_call *call);
struct volume requests_complete(struct claim claim, const struct arguments *arguments);
/* After a call that failed or found nothing. */
void requests_release(struct claim claim, const struct arguments *arguments);

#endif
