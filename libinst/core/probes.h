/* The calls that the hot path makes to the counters, the samples and the kernel's accounts. They
 * are static, since a region may last a few nanoseconds; those sources define them. Call those of
 * the counters only if their flag is set. */
#ifndef INST_CORE_PROBES_H
#define INST_CORE_PROBES_H

#include "core/threads.h"

extern bool counters_are_on HIDDEN, io_is_sampled HIDDEN;

/* What a team's master decides for all its members. */
struct team_draw {
    uint32_t weight; /* 0 to leave this entry unread, else the number that it stands for */
    uint32_t group;
    uint64_t turn;
};

/* Both return when the entry begins. The second is for member `number` of a team. */
int64_t counters_enter(struct thread *self, struct cell *cell, int64_t now);
int64_t counters_enter_drawn(struct thread *self, struct cell *cell, const struct team_draw *draw,
                             uint32_t number, int64_t now);
struct team_draw counters_draw(struct thread *self, struct cell *cell);
void counters_leave(struct thread *self, struct cell *cell, int64_t now);
/* For an entry that has come and gone unannounced. */
void counters_add_entry(struct thread *self, struct cell *cell, int64_t began_at, int64_t now);
void counters_catch_up(struct thread *self);
/* Around a wait within a region, and after one that began as its region ended. Spinning is not
 * work, so what a long wait counted is dropped. */
void counters_wait_begins(struct thread *self, int64_t now);
void counters_wait_ends(struct thread *self, int64_t began_at, int64_t now);

void samples_add_marks(struct thread *self);

/* Before the thread's region changes: new samples belong to the one it is in. */
static inline void samples_mark(struct thread *self)
{
    if (UNLIKELY(__atomic_load_n(self->samples_head, __ATOMIC_RELAXED) != self->samples_marked))
        samples_add_marks(self);
}

/* After a call of file I/O that took so long, if `io_is_sampled`. */
void samples_note_io(struct thread *self, int64_t ticks);

/* When an occupation has ended, once the thread's `accounts_due` has come. */
void usage_take_reading(struct thread *self, int64_t now);

#endif
