/* The constants that were measured once and are remembered for each processor model, in a file
 * under the user's configuration folder. */
#ifndef INST_TOOLS_DEFINITIONS_CALIBRATION_H
#define INST_TOOLS_DEFINITIONS_CALIBRATION_H

#include "support/text.h"

bool calibration_store(const char *processor, double bandwidth, struct error *error);
/* Adds peak_bandwidth if this model has been calibrated. */
void calibration_add_constants(const char *processor, struct strings *constants);

#endif
