/* A node's memory bandwidth, measured once and remembered for each processor model. */
#ifndef INST_TOOLS_DOCTOR_CALIBRATION_H
#define INST_TOOLS_DOCTOR_CALIBRATION_H

#include "support/text.h"

/* Bytes per second that a streaming kernel moves on every CPU that this process may use. */
double calibration_measure(size_t *threads);
bool calibration_store(const char *processor, double bandwidth, struct error *error);
/* Adds peak_bandwidth if this model has been calibrated. */
void calibration_add_constants(const char *processor, struct strings *constants);

#endif
