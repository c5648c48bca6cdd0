/* Says so when a run measures nothing.
 *
 * inst run becomes the command, so nothing of it is left to look afterwards. Where the command is a
 * shell, a launcher or a prefix such as env, that process looks instead: as it ends, at whether the
 * folder for results has changed, and as it becomes another program, at whether inst will be in
 * that. In every other process these functions do nothing. */
#ifndef INST_WRAPPERS_PROCESS_UNMEASURED_H
#define INST_WRAPPERS_PROCESS_UNMEASURED_H

/* After the session has begun, or has chosen to wait. */
void unmeasured_watch(void);
/* These two are safe after vfork. `path` is NULL if it is not known. */
void unmeasured_exec(const char *path, char *const *environment);
void unmeasured_exit(void);

#endif
