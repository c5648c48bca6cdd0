/* What inst says on standard error. Only the job's first rank speaks, never a process that the
 * program has started, and only to the stream that it began with. */
#ifndef INST_RUNTIME_MESSAGES_H
#define INST_RUNTIME_MESSAGES_H

#include "support/base.h"

/* Notes which file standard error is. */
void messages_start(void);
/* For errands. It allocates nothing. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
