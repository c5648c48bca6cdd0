/* Parallel regions, and the waiting and tasks within them.
 *
 * A member's cell runs from the start of its share to the end. The closing barrier gets no
 * reading: its wait is the team's elapsed time, which the master keeps, less the member's own. */
#include "runtime/pages.h"
#include "runtime/region.h"

/* A wait shorter than this many reads stays in the counts: taking it out would cost more. */
enum { LONG_WAIT_IN_READS = 10 };

struct team *team_begin(const void *code, bool is_return_address, uintptr_t frame)
{
    struct thread *self = thread_lock();
    if (!self)
        return NULL;
    struct cell *outer = PEEK(self->current);
    const struct region_id region = {
        .key = code, .kind = KIND_OMP, .is_return_address = is_return_address};
    struct cell *cell = outer->is_fold ? NULL : region_find(self, outer, &region);
    struct slot *slot = PEEK(self->slot);
    if (UNLIKELY(cell && !cell->team && !cell->is_fold) &&
        (cell->team = arena_alloc(sizeof *cell->team)))
        *cell->team = (struct team){.master = slot, .path = cell->path, .depth = slot->open_teams};
    struct team *team = cell ? cell->team : NULL;
    if (LIKELY(team)) {
        const uint32_t weight = counting_draw(self, cell);
        if (team->weight != weight)
            team->weight = weight;
        if (UNLIKELY(session.rotates))
            rotation_lead(self, team);
        slot->open_teams++;
        cell->outer = outer;
        cell->frame = frame;
        cell->team_started_at = clock_ticks();
    } else {
        session_note(
            "a parallel region was past the limit on regions, so its workers were not measured");
    }
    thread_unlock(self, ACTIVITY_WORKING);
    return team;
}

static void open_span(struct cell *cell, uint32_t size)
{
    struct span *span = PEEK(cell->spans);
    while (span && span->size != size)
        span = span->next;
    if (UNLIKELY(!span) && (span = arena_alloc(sizeof *span))) {
        span->next = PEEK(cell->spans);
        span->size = size;
        cell->spans = span;
        if ((int32_t)size > session.largest_team)
            session.largest_team = (int32_t)size;
    }
    cell->open_span = span;
    if (span)
        BUMP(span->time, -cell->team_started_at);
}

static struct cell *join(struct thread *self, const struct team *team, uint32_t number)
{
    struct slot *slot = PEEK(self->slot);
    if (UNLIKELY(!slot || slot->master != team->master || slot->depth != team->depth ||
                 slot->number != number)) {
        if (!(slot = slot_for_worker(team->master, team->depth, number)))
            return NULL;
        if (session.samples)
            samples_mark(self);
        POKE(self->slot, slot);
    }
    if (PEEK(slot->owner) != self)
        slot->owner = self;
    struct cell *cell = slot_cell(slot, team->path->id);
    return LIKELY(cell) ? cell : slot_add_cell(slot, team->path);
}

bool team_member_begin(const struct team *team, uint32_t number, uint32_t size)
{
    struct thread *self = LIKELY(this_thread) ? this_thread : thread_attach_worker();
    if (!self || !thread_is_free(self) || (number == 0 && PEEK(self->slot) != team->master))
        return false;
    const enum activity before = self->activity;
    thread_enter(self);
    struct cell *cell = number ? join(self, team, number) : slot_cell(team->master, team->path->id);
    if (cell && number == 0)
        open_span(cell, size);
    else if (cell && UNLIKELY(session.rotates))
        rotation_follow(self, cell, team, number);
    if (cell)
        cell_begin(self, cell, team->weight);
    thread_unlock(self, cell ? ACTIVITY_WORKING : before);
    return cell != NULL;
}

static void start_waiting(struct thread *self, int64_t now)
{
    self->wait_started_at = now;
    self->read_before_wait = PEEK(self->read_at) == now;
    thread_unlock(self, ACTIVITY_WAITING);
}

/* Spinning is not work, so what a long wait counted is dropped from every open region. */
static int64_t stop_waiting(struct thread *self)
{
    thread_enter(self);
    const int64_t now = clock_ticks();
    self->last_wait = now - self->wait_started_at;
    if (self->read_before_wait && self->last_wait > LONG_WAIT_IN_READS * session.read_cost &&
        session.counts)
        counting_drop(self, now);
    if (PEEK(self->waiting_since)) {
        POKE(self->waiting_since, 0);
        BUMP(PEEK(self->current)->waited, self->last_wait);
    }
    return now;
}

void team_member_end(const struct team *team)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    struct cell *cell = slot_cell(PEEK(self->slot), team->path->id);
    if (LIKELY(PEEK(self->current) == cell) || region_unwind_to(self, cell))
        start_waiting(self, cell_end(self, cell));
    else
        thread_unlock(self, ACTIVITY_WORKING);
}

void team_end(const struct team *team)
{
    struct thread *self = this_thread;
    struct cell *cell = slot_cell(team->master, team->path->id);
    /* A jump may have ended it already. */
    if (!self || !thread_is_free(self) || !cell->team_started_at)
        return;
    const bool is_waiting = self->activity == ACTIVITY_WAITING;
    thread_enter(self);
    const int64_t now = is_waiting ? stop_waiting(self) : clock_ticks();
    cell->team_started_at = 0;
    if (LIKELY(cell->open_span))
        BUMP(cell->open_span->time, now);
    cell->open_span = NULL;
    team->master->open_teams--;
    if (UNLIKELY(session.samples))
        samples_mark(self);
    PUBLISH(self->current, cell->outer);
    thread_unlock(self, ACTIVITY_WORKING);
}

static void begin_inner_wait(struct thread *self)
{
    const int64_t now = clock_ticks();
    if (session.counts && (session.exact || self->last_wait > session.affordable ||
                           now - PEEK(self->read_at) > 2 * session.affordable))
        counting_read(self, now);
    POKE(self->waiting_since, now);
    start_waiting(self, now);
}

bool wait_begin(uintptr_t frame)
{
    struct thread *self = this_thread ? thread_lock() : NULL;
    if (!self)
        return false;
    /* Outside any team there is nobody to wait for. */
    const struct slot *slot = PEEK(self->slot);
    if (!slot->master && !slot->open_teams) {
        thread_unlock(self, ACTIVITY_WORKING);
        return false;
    }
    if (UNLIKELY(session.rotates))
        rotation_wait(self);
    self->wait_frame = frame;
    begin_inner_wait(self);
    return true;
}

void wait_end(void)
{
    struct thread *self = this_thread;
    if (!self || self->activity != ACTIVITY_WAITING)
        return;
    stop_waiting(self);
    thread_unlock(self, ACTIVITY_WORKING);
}

struct cell *task_begin(void)
{
    struct thread *self = this_thread;
    struct cell *cell = self ? PEEK(self->current) : NULL;
    if (!cell || self->activity != ACTIVITY_WAITING)
        return NULL;
    const bool in_closing_barrier = !PEEK(self->waiting_since);
    if (in_closing_barrier && !PEEK(cell->late))
        cell->late = cell_create(cell->path);
    if (in_closing_barrier && !PEEK(cell->late))
        return NULL;
    stop_waiting(self);
    if (in_closing_barrier) {
        struct cell *late = PEEK(cell->late);
        late->outer = cell;
        cell_begin(self, late, counting_draw(self, late));
    }
    thread_unlock(self, ACTIVITY_WORKING);
    return cell;
}

void task_end(struct cell *interrupted)
{
    struct thread *self = thread_lock();
    if (!self)
        return;
    struct cell *late = PEEK(interrupted->late);
    if (late && cell_is_open(late) && region_unwind_to(self, late)) {
        const int64_t now = cell_end(self, late);
        POKE(self->current, interrupted);
        start_waiting(self, now);
    } else {
        region_unwind_to(self, interrupted);
        begin_inner_wait(self);
    }
}
