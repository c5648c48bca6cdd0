/* What a snapshot says of the process as a whole: its facts, its place in the job, and its CPUs.
 * The launcher's word stands until MPI gives its own. */
#ifndef INST_CORE_RANK_H
#define INST_CORE_RANK_H

#include "format/writer.h"

void rank_start(void);
/* During the start. Both strings are copied. */
void rank_add_fact(const char *key, const char *value);
void rank_set_setup_time(double seconds);
/* On each thread, as it starts. */
void rank_note_cpus(void);
void rank_note_team(uint32_t size);

void rank_mpi_started(int32_t rank, int32_t size);
void rank_mpi_finalized(void);
/* Some MPI calls may have gone past inst. */
void rank_mpi_missed(void);
bool rank_is_within_mpi(void);
/* MPI's size once MPI_Finalize has returned, and else 0. */
int32_t rank_finalized_size(void);
/* Whether this process should find out the launch's nodes. `hosts` must last for good. */
bool rank_wants_hosts(void);
void rank_set_hosts(const char *hosts);

/* Safe in a signal handler. */
void rank_put(struct journal_writer *writer, enum ending ending, int32_t code);

#endif
