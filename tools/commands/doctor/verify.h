/* inst doctor --verify: checks the metrics on kernels whose behaviour is known, and remembers which
 * failed. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_VERIFY_H
#define INST_TOOLS_COMMANDS_DOCTOR_VERIFY_H

#include "tools/commands/target.h"

/* Checks the request's metrics, or all if it has none. */
enum status verify(const struct target *target, const struct request *request);

#endif
