/* Every list of wrappers. */
#ifndef INST_WRAPPERS_WRAPPERS_H
#define INST_WRAPPERS_WRAPPERS_H

#include "wrappers/binding/call.h"

extern const struct wrapper compiler_wrappers[], mpi_wrappers[], team_wrappers[], task_wrappers[],
    wait_wrappers[], ompt_wrappers[], descriptor_wrappers[], exception_wrappers[], exit_wrappers[],
    jump_wrappers[], library_wrappers[], namespace_wrappers[], signal_wrappers[],
    syscall_wrappers[];
extern const struct wrapper posix_wrappers[], stream_wrappers[];

/* Has stdio's reads and writes counted from now on. */
void streams_follow(void);
/* Has the wrappers put into the modules that are loaded now, and into all later ones. */
void libraries_watch(void);

#endif
