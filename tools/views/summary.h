/* What is printed after a merge. */
#ifndef INST_TOOLS_VIEWS_SUMMARY_H
#define INST_TOOLS_VIEWS_SUMMARY_H

#include "tools/store/inputs.h"

/* One launch gets its summary, about a screen long; several get a row each. */
bool print_job_summaries(struct inputs *inputs, struct error *error);

#endif
