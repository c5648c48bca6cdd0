/* The counters' part of the hot path. An unread entry does no floating-point arithmetic, and so
 * need not keep the program's state from it. */
#include "core/floats.h"
#include "core/probes.h"
#include "estimator/schedule.h"
#include "sources/counters/state.h"
#include "support/clock.h"

/* A wait shorter than this many reads stays in the counts: taking it out would cost more. */
enum { LONG_WAIT_IN_READS = 10 };
enum { COLDEST_IN_READS = 8 };

bool counters_are_on;
struct counting counting;

static inline struct reader *reader_of(const struct thread *self)
{
    struct counting_thread *thread = counting_thread(self);
    if (UNLIKELY(thread->lane != PEEK(self->lane))) {
        thread->lane = PEEK(self->lane);
        thread->reader->account = account_of(thread->lane);
    }
    return thread->reader;
}

/* After anything that may have read the counters. */
static inline void finish(const struct thread *self, const struct cell *cell,
                          struct float_state floats)
{
    struct counting_thread *thread = counting_thread(self);
    if (UNLIKELY(thread->new_flags) && cell)
        POKE(counting_cell(cell)->flags, PEEK(counting_cell(cell)->flags) | thread->new_flags);
    thread->new_flags = 0;
    floats_restore(floats);
}

/* A region is charged the least that its reads can cost. Rare ones run cold, and cost more. */
static inline void note_cold_reads(const struct thread *self, uint64_t reads, int64_t ticks)
{
    const int64_t least = counting.scheme.read_cost;
    thread_add_upkeep(self, ticks - (int64_t)reads * least, COLDEST_IN_READS * least);
}

static inline bool takes_turns(void)
{
    return UNLIKELY(counting.scheme.group_count > 1);
}

/* Returns the time after it. */
__attribute__((noinline)) static int64_t choose_group(struct thread *self, struct cell *cell,
                                                      int64_t now)
{
    const struct float_state floats = floats_hold();
    struct reader *reader = reader_of(self);
    schedule_entry(reader, ledger_of(cell), now);
    finish(self, cell, floats);
    return reader->read_at > now ? reader->read_at : now;
}

__attribute__((noinline)) static int64_t enter_with_read(struct thread *self, struct cell *cell,
                                                         uint32_t weight, int64_t now)
{
    const struct float_state floats = floats_hold();
    struct ledger *ledger = ledger_of(cell);
    const uint64_t reads = ledger->reads;
    const int64_t after = ledger_enter_with_read(reader_of(self), ledger, weight, now);
    note_cold_reads(self, ledger->reads - reads, after - now);
    finish(self, cell, floats);
    return after;
}

static inline int64_t enter(struct thread *self, struct reader *reader, struct cell *cell,
                            uint32_t weight, int64_t now)
{
    return ledger_try_entering_unread(reader, ledger_of(cell), weight, now)
               ? now
               : enter_with_read(self, cell, weight, now);
}

static inline int64_t draw_and_enter(struct thread *self, struct cell *cell, int64_t now)
{
    struct reader *reader = reader_of(self);
    return enter(self, reader, cell, ledger_draw(reader, ledger_of(cell)), now);
}

__attribute__((noinline)) static int64_t enter_in_turn(struct thread *self, struct cell *cell,
                                                       int64_t now)
{
    return draw_and_enter(self, cell, choose_group(self, cell, now));
}

int64_t counters_enter(struct thread *self, struct cell *cell, int64_t now)
{
    return takes_turns() ? enter_in_turn(self, cell, now) : draw_and_enter(self, cell, now);
}

struct team_draw counters_draw(struct thread *self, struct cell *cell)
{
    struct reader *reader = reader_of(self);
    if (takes_turns())
        choose_group(self, cell, clock_ticks());
    return (struct team_draw){ledger_draw(reader, ledger_of(cell)), (uint32_t)reader->turn.group,
                              reader->turn.number};
}

/* Workers change groups with their master, since a change on any of them delays the whole team. */
int64_t counters_enter_drawn(struct thread *self, struct cell *cell, const struct team_draw *draw,
                             uint32_t number, int64_t now)
{
    if (takes_turns() && number) {
        const struct float_state floats = floats_hold();
        schedule_follow(reader_of(self), (draw->group + number) % counting.scheme.group_count,
                        draw->turn, now);
        finish(self, cell, floats);
        now = clock_ticks();
    }
    return enter(self, reader_of(self), cell, draw->weight, now);
}

__attribute__((noinline)) static void leave_with_read(struct thread *self, struct cell *cell,
                                                      int64_t now)
{
    const struct float_state floats = floats_hold();
    ledger_leave_with_read(counting_thread(self)->reader, ledger_of(cell), now);
    if (now - PEEK(cell->entered_at) > counting.scheme.read_cost)
        note_cold_reads(self, 1, clock_ticks() - now);
    finish(self, cell, floats);
}

void counters_leave(struct thread *self, struct cell *cell, int64_t now)
{
    if (!ledger_try_leaving_unread(counting_thread(self)->reader, ledger_of(cell), now))
        leave_with_read(self, cell, now);
}

void counters_add_entry(struct thread *self, struct cell *cell, int64_t began_at, int64_t now)
{
    struct reader *reader = reader_of(self);
    ledger_of(cell)->has_start = false;
    ledger_open(reader, ledger_of(cell), began_at > reader->read_at ? began_at : reader->read_at);
    counters_leave(self, cell, now);
}

void counters_catch_up(struct thread *self)
{
    const struct float_state floats = floats_hold();
    reader_catch_up(reader_of(self), clock_ticks());
    finish(self, PEEK(self->current), floats);
}

void counters_wait_begins(struct thread *self, int64_t now)
{
    struct reader *reader = reader_of(self);
    const int64_t affordable = counting.scheme.affordable;
    const bool reads = counting.is_exact || counting_thread(self)->last_wait > affordable ||
                       now - reader->read_at > 2 * affordable;
    if (!reads && !takes_turns())
        return;
    const struct float_state floats = floats_hold();
    if (takes_turns())
        schedule_wait(reader, now);
    if (reads && reader->read_at < now)
        reader_catch_up(reader, now);
    finish(self, PEEK(self->current), floats);
}

void counters_wait_ends(struct thread *self, int64_t began_at, int64_t now)
{
    struct counting_thread *thread = counting_thread(self);
    thread->last_wait = now - began_at;
    if (thread->reader->read_at < began_at ||
        thread->last_wait <= LONG_WAIT_IN_READS * counting.scheme.read_cost)
        return;
    const struct float_state floats = floats_hold();
    reader_drop(thread->reader, now);
    finish(self, PEEK(self->current), floats);
}
