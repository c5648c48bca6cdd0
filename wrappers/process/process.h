/* Wrappers that serve both a function of the C library and syscall() with the same number. `first`
 * is where the call's own words begin: 0 in the one case, and 1 in the other. */
#ifndef INST_WRAPPERS_PROCESS_PROCESS_H
#define INST_WRAPPERS_PROCESS_PROCESS_H

#include "wrappers/binding/call.h"

/* The system call, which older headers lack. It is the same on all processors. */
enum { CLOSE_RANGE = 436 };

struct outcome process_exit(struct call *call, size_t first);
/* `path` is the position of the program's path, and `environment` that of its variables; either may
 * be NO_INDEX. */
struct outcome process_exec(struct call *call, size_t path, size_t environment);
struct outcome process_descriptor_call(struct call *call, size_t first);
struct outcome process_close(struct call *call, size_t first);
struct outcome process_close_range(struct call *call, size_t first);
struct outcome process_dup_onto(struct call *call, size_t first);
struct outcome process_prctl(struct call *call, size_t first);
struct outcome process_unshare(struct call *call, size_t first);
struct outcome process_setns(struct call *call, size_t first);
struct outcome process_sigaltstack(struct call *call, size_t first);

#endif
