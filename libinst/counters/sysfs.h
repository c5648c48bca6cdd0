/* Events in perf's `pmu/term,term=value/` spelling, as the kernel describes them in sysfs. */
#ifndef INST_COUNTERS_SYSFS_H
#define INST_COUNTERS_SYSFS_H

#include "counters/code.h"
#include "support/text.h"

#include <sched.h>

/* Adds the PMUs that the name means: `uncore_imc` is every `uncore_imc_N`. */
void sysfs_pmus(const char *name, struct strings *pmus);
bool sysfs_encode(const char *pmu, const char *name, struct kernel_code *code);
/* Adds the named events of the PMUs that are not the cores'. */
void sysfs_events(struct strings *events);
/* Sets the unit and scale that the kernel gives a named event, if any. */
void sysfs_read_unit(const char *pmu, const char *name, struct event_code *code);
/* Whether the PMU is the cores' own, of whichever type. */
bool sysfs_is_core_pmu(const char *pmu);
/* The CPUs to open a socket-wide PMU on, one per socket. False for a PMU of the cores. */
bool sysfs_socket_cpus(const char *pmu, cpu_set_t *cpus);
/* The name of the PMU with this type, or NULL. The caller frees it. */
char *sysfs_pmu_of_type(uint32_t type);
/* The efficiency cores of a hybrid processor, where the main PMU counts nothing. */
bool sysfs_efficiency_cores(cpu_set_t *cpus);
/* Whether there are several kinds of core, each with its own PMU: hybrid, or big.LITTLE. */
bool sysfs_has_core_types(void);
/* Parses a list like "0-3,8". */
bool cpu_list_read(const char *path, cpu_set_t *cpus);

#endif
