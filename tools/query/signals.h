/* The names of signals. */
#ifndef INST_TOOLS_QUERY_SIGNALS_H
#define INST_TOOLS_QUERY_SIGNALS_H

#include "support/base.h"

struct signal_name {
    char text[24];
};

/* Like "SIGTERM"; "SIG?" for a number without a name. */
struct signal_name signal_name(int32_t signal);

#endif
