/* What inst doctor measured once and is remembered for each processor model, in files
 * under the user's configuration folder. */
#ifndef INST_TOOLS_DEFINITIONS_CALIBRATION_H
#define INST_TOOLS_DEFINITIONS_CALIBRATION_H

#include "support/text.h"

bool calibration_store(const char *processor, double bandwidth, struct error *error);
/* Adds peak_bandwidth if this model has been calibrated. */
void calibration_add_constants(const char *processor, struct strings *constants);
/* Adds the ids of the metrics that failed their last check. */
void doubts_add(const char *processor, const char *arch, struct strings *metrics);
/* What is known of metrics that were not checked stays. */
bool doubts_store(const char *processor, const char *arch, const struct strings *checked,
                  const struct strings *failed, struct error *error);

#endif
