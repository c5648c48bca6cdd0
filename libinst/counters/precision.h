/* How near a sample's address can be to the instruction that caused its event. The levels are the
 * kernel's precise_ip: 0 skids at will, 1 by a constant, and 2 and 3 not at all. */
#ifndef INST_COUNTERS_PRECISION_H
#define INST_COUNTERS_PRECISION_H

#include "counters/code.h"

enum { MOST_PRECISE = 3 };

/* Whether the kernel's word can be taken for this event: it will be as precise as any level that
 * the kernel accepts. `is_vouched_for` says that it has a precise form on every model. */
bool precision_may_be_tried(const struct event_code *code, bool is_vouched_for);

#endif
