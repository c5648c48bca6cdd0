/* Runs the inst command, for work that needs libraries which the program must not get. */
#ifndef INST_CORE_HELPER_H
#define INST_CORE_HELPER_H

#include "support/text.h"

/* For errands. Returns whether the command succeeded. With NULL for what it printed, nothing is
 * allocated. */
bool helper_run(char *const *command, struct text *output);

#endif
