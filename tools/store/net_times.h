/* A rank's times net of what held its threads up: queueing for a CPU, and file I/O.
 *
 * Queueing is only known for a whole thread, and is taken to fall evenly on its time on a CPU. It
 * delays the job, except within a long wait in MPI: there a thread can be late by no more than a
 * time slice for each call. */
#ifndef INST_TOOLS_STORE_NET_TIMES_H
#define INST_TOOLS_STORE_NET_TIMES_H

#include "tools/store/causes.h"

/* Also adds up the messages, and counts the plain threads into `threads_per_cpu`. */
void net_times_derive(const struct rank_causes *causes);

#endif
