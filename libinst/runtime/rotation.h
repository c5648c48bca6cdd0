/* Which group of counters an entry gets, when groups take turns. docs/rotation.md explains the
 * method. */
#ifndef INST_RUNTIME_ROTATION_H
#define INST_RUNTIME_ROTATION_H

#include "runtime/thread.h"

/* Sets the group for this entry, and then answers as counting_draw() does. */
uint32_t rotation_draw(struct thread *self, struct cell *cell);
/* Before a barrier or the like, which is the only boundary in one long parallel region. */
void rotation_wait(struct thread *self);
/* Workers change groups with their master: a change on any one of them delays the whole team. */
void rotation_lead(const struct thread *self, struct team *team);
void rotation_follow(struct thread *self, struct cell *cell, const struct team *team,
                     uint32_t number);

#endif
