/* A socket-wide event, counted once on each socket and unit of the node. */
#ifndef INST_COUNTERS_NODE_COUNTER_H
#define INST_COUNTERS_NODE_COUNTER_H

#include "counters/code.h"

struct node_counter;

/* Starts counting. NULL with errno on failure. */
struct node_counter *node_counter_open(const char *respelled, const struct event_code *code);
/* The node's total so far, in the event's unit; `coverage` is below 1 if the kernel had to share
 * the counters. Safe in a signal handler. */
bool node_counter_read(const struct node_counter *counter, double *count, double *coverage);
void node_counter_close(struct node_counter *counter);

#endif
