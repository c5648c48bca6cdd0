/* Times that are estimates, because some very short MPI calls were not timed. */
#ifndef INST_TOOLS_QUERY_UNTIMED_H
#define INST_TOOLS_QUERY_UNTIMED_H

#include "metrics/value.h"
#include "tools/store/summary.h"

/* The errors that a run declares: of a call's own time, of a region's without its children, and of
 * all the MPI within a region. */
enum time_error { TIME_ERROR_OF_CALL, TIME_ERROR_OF_SELF, TIME_ERROR_OF_MPI, TIME_ERROR_NONE };

enum time_error time_error_of(enum measure measure);
/* The summary's declared measure, or NO_INDEX. */
size_t time_error_measure(const struct summary *summary, enum time_error which);
/* The relative error of a region's time, over the whole job; 0 if all its calls were timed. */
double time_error_share(const struct summary *summary, size_t region);
/* With an error of 0, the value stays as it is. */
struct value with_untimed_calls(struct value value, double error);

#endif
