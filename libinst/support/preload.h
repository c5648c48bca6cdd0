/* Whether the loader will put inst into a program. Nothing here allocates. */
#ifndef INST_SUPPORT_PRELOAD_H
#define INST_SUPPORT_PRELOAD_H

#include "support/base.h"

/* What stands in the way and the cure, as words that follow the program's name. NULL if nothing
 * does, or the file cannot be looked at. */
const char *preload_obstacle(const char *path);
/* Whether this environment, which may be NULL, has the loader preload inst. */
bool preload_is_in(char *const *environment);

#endif
