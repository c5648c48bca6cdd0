/* Every list of wrappers. */
#ifndef INST_WRAPPERS_WRAPPERS_H
#define INST_WRAPPERS_WRAPPERS_H

#include "wrappers/binding/call.h"

extern const struct wrapper compiler_wrappers[], team_wrappers[], task_wrappers[], wait_wrappers[],
    ompt_wrappers[], descriptor_wrappers[], exception_wrappers[], exit_wrappers[], jump_wrappers[],
    library_wrappers[], namespace_wrappers[], signal_wrappers[], syscall_wrappers[],
    thread_wrappers[];

/* The program's say over the kernel's counters. */
extern const struct wrapper counter_wrappers[], kokkos_wrappers[];

/* File I/O. */
extern const struct wrapper posix_wrappers[], stream_wrappers[];

/* Adds MPI's wrappers to the bindings. */
void mpi_watch(void);
/* Has stdio's reads and writes counted from now on. */
void streams_follow(void);
/* Has the wrappers put into the modules that are loaded now, and into all later ones. */
void libraries_watch(void);
/* The same for those that have just been loaded; the caller must be inside the loader. */
void libraries_catch_up(void);
/* If set, it is called before a thread is made. */
extern void (*before_new_thread)(void);

#endif
