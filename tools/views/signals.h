/* The names of signals. */
#ifndef INST_TOOLS_VIEWS_SIGNALS_H
#define INST_TOOLS_VIEWS_SIGNALS_H

#include "support/base.h"

/* Like "SIGTERM"; "SIG?" for a number without a name. */
const char *signal_name(int32_t signal);

#endif
