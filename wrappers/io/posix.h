/* Wrappers of calls on files that serve both a function of the C library and syscall(). `first` is
 * where the call's own words begin. */
#ifndef INST_WRAPPERS_IO_POSIX_H
#define INST_WRAPPERS_IO_POSIX_H

#include "wrappers/binding/call.h"

struct outcome posix_close_file(struct call *call, size_t first);
/* For any call of syscall(). Those that are not on files are passed on. */
struct outcome posix_system_call(struct call *call);

#endif
