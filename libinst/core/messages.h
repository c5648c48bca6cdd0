/* What inst says on standard error. Only the job's first rank speaks, never a process that the
 * program has started, and only to the stream that it began with. */
#ifndef INST_CORE_MESSAGES_H
#define INST_CORE_MESSAGES_H

#include "support/base.h"

/* Notes which file standard error is. */
void messages_start(void);
/* Where inst can do next to nothing. Only the process that inst run became says it. */
void message_print_plainly(const char *line);
/* For errands. It allocates nothing. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
