/* Functions as regions, for -finstrument-functions. Harmless when inst is not measuring. */
#ifndef INST_CORE_FUNCTIONS_H
#define INST_CORE_FUNCTIONS_H

#include "support/base.h"

/* `frame` and `call_site` tell which open functions an exception or longjmp has left. */
void function_begin(const void *function, uintptr_t frame, const void *call_site);
void function_end(const void *function);

#endif
