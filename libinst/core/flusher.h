/* A thread that writes snapshots on time, even while the program sits in one long region. It takes
 * no lock, allocates nothing, and takes no signal. */
#ifndef INST_CORE_FLUSHER_H
#define INST_CORE_FLUSHER_H

#include "support/base.h"

/* As the library is loaded. */
void flusher_watch_main_thread(void);
void flusher_start(void);
/* Calls the function while there is no such thread, for the system calls that refuse a process with
 * two or act on all of them. Its errno is kept. */
void flusher_step_aside(void (*function)(void *), void *argument);

#endif
