/* Finds out when MPI calls go past inst, so that the report does not take their time for work.
 *
 * A call that calls.def lacks is noticed when it is made: libraries such as mpi4py import all of
 * MPI, whatever the program uses. */
#ifndef INST_WRAPPERS_MPI_UNSEEN_H
#define INST_WRAPPERS_MPI_UNSEEN_H

/* Before the modules are bound. */
void unseen_watch_calls(void);
/* Once MPI has started: looks for MPI calls that the program defines itself, and does not pass on
 * by their PMPI_ names. */
void unseen_check_program(void);

#endif
