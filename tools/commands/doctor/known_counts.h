/* Kernels whose counts are known, to check the counters against. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_KNOWN_COUNTS_H
#define INST_TOOLS_COMMANDS_DOCTOR_KNOWN_COUNTS_H

#include "metrics/definitions.h"

struct known_count {
    const char *event, *kernel;
    void (*run)(void);
    double expected, tolerance; /* a tolerance of 0 only asks for at least `expected` */
};

extern const struct known_count known_counts[];
extern const size_t known_count_total;

/* Counts the kernel as a run would. False, with the cause, if the event cannot be counted. */
bool known_count_measure(const struct known_count *check, const struct definitions *definitions,
                         double *counted, struct error *error);

#endif
