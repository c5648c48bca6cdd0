/* Exceptions and longjmp leave calls without returning from them. The wrappers say where the
 * program lands, and what it has skipped is ended there and then. */
#ifndef INST_CORE_JUMPS_H
#define INST_CORE_JUMPS_H

#include "core/source.h"

/* A moment that a longjmp may come back to. */
int64_t jump_mark(void);
void jump_taken(struct landing landing);

#endif
