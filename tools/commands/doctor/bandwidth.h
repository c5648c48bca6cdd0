/* A node's memory bandwidth. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_BANDWIDTH_H
#define INST_TOOLS_COMMANDS_DOCTOR_BANDWIDTH_H

#include "support/base.h"

/* Bytes per second that a streaming kernel moves on every CPU that this process may use. */
double bandwidth_measure(size_t *threads);

#endif
