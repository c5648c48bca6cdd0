/* Counts a kernel, and computes metrics on it as a report would. */
#ifndef INST_TOOLS_COMMANDS_DOCTOR_TRIAL_H
#define INST_TOOLS_COMMANDS_DOCTOR_TRIAL_H

#include "metrics/evaluator.h"
#include "tools/commands/doctor/kernels.h"
#include "tools/commands/target.h"

struct trial;

/* Runs the prepared kernel once for each group of the events that the metrics need. The thread has
 * the kernel's name meanwhile, so that another profiler can be compared. */
struct trial *trial_run(const struct target *target, const struct strings *metrics,
                        const struct kernel *kernel, struct arena *arena);
/* Its note lasts as long as the trial. */
struct value trial_value(struct trial *trial, const struct metric *metric);
/* The metric's events with their codes and counts. The caller frees the text. */
char *trial_counts(struct trial *trial, const struct metric *metric);
void trial_destroy(struct trial *trial);

#endif
