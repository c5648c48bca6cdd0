/* The kernel's files about a thread of this process. Safe in a signal handler, as neither snprintf
 * nor strtoul is. */
#ifndef INST_SUPPORT_TASK_FILES_H
#define INST_SUPPORT_TASK_FILES_H

#include "support/base.h"

#include <sys/types.h>

/* `name` is "/schedstat", say. What does not fit is cut off. The file has a low descriptor for a
 * moment, so this is for starts and ends only. */
bool task_file_read(pid_t thread, const char *name, char *text, size_t size);
/* For a file that is read often: a handle of support/descriptors.h, or -1. */
int32_t task_file_keep(pid_t thread, const char *name);
/* What the kept file says now. */
bool task_file_second_number(int32_t handle, uint64_t *number);
/* The next whole number from `*at` on, which is moved past it. */
uint64_t task_file_number(const char **at);

#endif
