/* The start and end of MPI in this process, by MPI_Init or by sessions. */
#ifndef INST_WRAPPERS_MPI_LIFETIME_H
#define INST_WRAPPERS_MPI_LIFETIME_H

#include "wrappers/mpi/functions.h"

/* After a call whose role is ROLE_INITS or later, outside inst. `session` is what it opened or
 * closed, if any. */
void lifetime_note(const struct call *call, word session);
/* The group of all the launch's ranks, to be freed. False if there is none now. */
bool lifetime_world(word *group);

#endif
