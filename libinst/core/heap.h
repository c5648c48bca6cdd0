/* inst's own heap. In the program's malloc arena a few kilobytes can decide whether the heap is
 * trimmed after every step, and so change the program's page faults and speed.
 *
 * libinst is linked so that its calls of malloc() and the like, and those of its PAPI, come here.
 * They take a lock, so signal handlers and the flusher do not allocate. */
#ifndef INST_CORE_HEAP_H
#define INST_CORE_HEAP_H

#include "support/base.h"

/* PAPI does not survive every failed allocation, so its room is secured first. */
bool heap_make_room(size_t room);
void heap_reset_in_child(void);

#endif
