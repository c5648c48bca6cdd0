/* Facts about this machine that results record and formulas use. */
#ifndef INST_COUNTERS_MACHINE_H
#define INST_COUNTERS_MACHINE_H

#include "support/text.h"

/* The processor's model name. The caller frees it. */
char *machine_processor(void);
/* From CPUID, as in GenuineIntel-6-8F-8: the vendor, the family, and in hex the model and stepping.
 * From Arm's MIDR, as in Arm-41-D4F-r0p1: implementer, part and revision. The caller frees it. */
char *machine_processor_id(void);
/* Adds smt_on, threads_per_core, cpus, sockets, cores_per_socket and numa_domains. */
void machine_constants(struct strings *constants);
/* The frequency that the processor is sold at, or 0 if unknown. */
double machine_nominal_hz(void);
/* kernel.perf_event_paranoid, or INT32_MIN without perf events. */
int32_t machine_paranoia(void);

#endif
