#include "sources/openmp/openmp.h"

#include "core/attach.h"
#include "core/notes.h"
#include "core/occupation.h"
#include "core/pages.h"
#include "core/rank.h"
#include "core/region.h"
#include "core/session.h"
#include "core/source.h"

/* The elapsed time of a parallel region's entries with one team size. */
struct span {
    struct span *next;
    uint32_t size;
    stopwatch time;
};

/* In the cell of a parallel region's master. */
struct mastery {
    struct team *team;
    struct span *_Atomic spans, *open_span;
    int64_t started_at; /* 0 unless the team is at work */
};

struct wait {
    int64_t started_at;
    uintptr_t frame;
    bool is_forming_team;
};

static struct source source;

static struct mastery *mastery_of(const struct cell *cell)
{
    return room_in(cell, &source.per_region);
}

static uint32_t *open_teams(const struct lane *lane)
{
    return room_in(lane, &source.per_lane);
}

static struct wait *wait_of(const struct thread *self)
{
    return room_in(self, &source.per_thread);
}

static struct team *team_for(struct cell *cell, struct lane *lane)
{
    struct mastery *mastery = mastery_of(cell);
    if (UNLIKELY(!mastery->team && !cell->is_fold) &&
        (mastery->team = arena_alloc(sizeof *mastery->team)))
        *mastery->team =
            (struct team){.master = lane, .path = cell->path, .depth = *open_teams(lane)};
    return mastery->team;
}

struct team *team_begin(const void *code, bool is_return_address, uintptr_t frame)
{
    struct thread *self = session_enter();
    if (!self)
        return NULL;
    struct cell *outer = PEEK(self->current);
    const struct region_id region = {
        .key = code, .kind = KIND_OMP, .is_return_address = is_return_address};
    struct cell *cell = outer->is_fold ? NULL : region_find(self, outer, &region);
    struct team *team = cell ? team_for(cell, PEEK(self->lane)) : NULL;
    if (LIKELY(team)) {
        const struct team_draw draw = counters_are_on ? counters_draw(self, cell) : team->draw;
        if (draw.weight != team->draw.weight || draw.turn != team->draw.turn)
            team->draw = draw;
        ++*open_teams(team->master);
        cell->outer = outer;
        cell->frame = frame;
        mastery_of(cell)->started_at = clock_ticks();
        wait_of(self)->is_forming_team = true;
    } else {
        note_add(
            "a parallel region was past the limit on regions, so its workers were not measured");
    }
    thread_leave(self, ACTIVITY_WORKING);
    return team;
}

bool team_is_forming(void)
{
    return this_thread && wait_of(this_thread)->is_forming_team;
}

static void open_span(struct mastery *mastery, uint32_t size)
{
    struct span *span = PEEK(mastery->spans);
    while (span && span->size != size)
        span = span->next;
    if (UNLIKELY(!span) && (span = arena_alloc(sizeof *span))) {
        span->next = PEEK(mastery->spans);
        span->size = size;
        mastery->spans = span;
        rank_note_team(size);
    }
    mastery->open_span = span;
    if (span)
        BUMP(span->time, -mastery->started_at);
}

static void disband(struct mastery *mastery, int64_t now)
{
    if (LIKELY(mastery->open_span))
        BUMP(mastery->open_span->time, now);
    mastery->open_span = NULL;
    mastery->started_at = 0;
    --*open_teams(mastery->team->master);
}

static struct cell *join(struct thread *self, const struct team *team, uint32_t number)
{
    struct lane *lane = PEEK(self->lane);
    if (UNLIKELY(!lane || lane->master != team->master || lane->depth != team->depth ||
                 lane->number != number)) {
        const bool was_plain = lane && lane_is_plain(lane);
        if (!(lane = lane_for_worker(team->master, team->depth, number)))
            return NULL;
        if (samples_are_on)
            samples_mark(self);
        if (was_plain)
            thread_give_up_lane(self);
        POKE(self->lane, lane);
    }
    if (PEEK(lane->owner) != self)
        lane->owner = self;
    return lane_cell_for(lane, team->path);
}

bool team_member_begin(const struct team *team, uint32_t number, uint32_t size)
{
    struct thread *self = LIKELY(this_thread) ? this_thread : thread_attach_worker();
    if (!self || !thread_is_free(self) || (number == 0 && PEEK(self->lane) != team->master))
        return false;
    const enum activity before = self->activity;
    thread_enter(self);
    struct cell *cell = number ? join(self, team, number) : lane_cell(team->master, team->path->id);
    wait_of(self)->is_forming_team = false;
    if (cell && number == 0)
        open_span(mastery_of(cell), size);
    if (cell)
        cell_begin(self, cell, &team->draw, number);
    if (cell && self->occupation == OCCUPATION_OPENMP)
        thread_occupy(self, OCCUPATION_OWN, cell->entered_at);
    thread_leave(self, cell ? ACTIVITY_WORKING : before);
    return cell != NULL;
}

static void start_waiting(struct thread *self, int64_t now)
{
    wait_of(self)->started_at = now;
    if (self->occupation == OCCUPATION_OWN)
        thread_occupy(self, OCCUPATION_OPENMP, now);
    thread_leave(self, ACTIVITY_WAITING);
}

static int64_t stop_waiting(struct thread *self)
{
    thread_enter(self);
    const int64_t now = clock_ticks(), started_at = wait_of(self)->started_at;
    if (counters_are_on)
        counters_wait_ends(self, started_at, now);
    if (self->occupation == OCCUPATION_OPENMP)
        thread_occupy(self, OCCUPATION_OWN, now);
    if (PEEK(self->waiting_since)) {
        POKE(self->waiting_since, 0);
        BUMP(PEEK(self->current)->waited, now - started_at);
    }
    return now;
}

void team_member_end(const struct team *team)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    struct cell *cell = lane_cell(PEEK(self->lane), team->path->id);
    if (LIKELY(PEEK(self->current) == cell) || region_unwind_to(self, cell))
        start_waiting(self, cell_end(self, cell));
    else
        thread_leave(self, ACTIVITY_WORKING);
}

void team_end(const struct team *team)
{
    struct thread *self = this_thread;
    struct cell *cell = lane_cell(team->master, team->path->id);
    /* A jump may have ended it already. */
    if (!self || !thread_is_free(self) || !mastery_of(cell)->started_at)
        return;
    const bool is_waiting = self->activity == ACTIVITY_WAITING;
    thread_enter(self);
    wait_of(self)->is_forming_team = false;
    disband(mastery_of(cell), is_waiting ? stop_waiting(self) : clock_ticks());
    if (UNLIKELY(samples_are_on))
        samples_mark(self);
    PUBLISH(self->current, cell->outer);
    thread_leave(self, ACTIVITY_WORKING);
}

static void begin_inner_wait(struct thread *self)
{
    const int64_t now = clock_ticks();
    if (counters_are_on)
        counters_wait_begins(self, now);
    POKE(self->waiting_since, now);
    start_waiting(self, now);
}

bool wait_begin(uintptr_t frame)
{
    struct thread *self = this_thread ? session_enter() : NULL;
    if (!self)
        return false;
    /* Outside any team there is nobody to wait for. */
    const struct lane *lane = PEEK(self->lane);
    if (!lane->master && !*open_teams(lane)) {
        thread_leave(self, ACTIVITY_WORKING);
        return false;
    }
    wait_of(self)->frame = frame;
    begin_inner_wait(self);
    return true;
}

void wait_end(void)
{
    struct thread *self = this_thread;
    if (!self || self->activity != ACTIVITY_WAITING)
        return;
    stop_waiting(self);
    thread_leave(self, ACTIVITY_WORKING);
}

struct cell *task_begin(void)
{
    struct thread *self = this_thread;
    struct cell *cell = self ? PEEK(self->current) : NULL;
    if (!cell || self->activity != ACTIVITY_WAITING)
        return NULL;
    const bool in_closing_barrier = !PEEK(self->waiting_since);
    if (in_closing_barrier && !PEEK(cell->annex) && !cell_add_annex(cell))
        return NULL;
    stop_waiting(self);
    if (in_closing_barrier)
        cell_begin(self, PEEK(cell->annex), NULL, 0);
    thread_leave(self, ACTIVITY_WORKING);
    return cell;
}

void task_end(struct cell *interrupted)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    struct cell *annex = PEEK(interrupted->annex);
    if (annex && cell_is_open(annex) && region_unwind_to(self, annex)) {
        const int64_t now = cell_end(self, annex);
        PUBLISH(self->current, interrupted);
        start_waiting(self, now);
    } else {
        region_unwind_to(self, interrupted);
        begin_inner_wait(self);
    }
}

static void jump(struct thread *self, struct landing landing)
{
    if (PEEK(self->waiting_since) &&
        landing_skips(landing, wait_of(self)->started_at, wait_of(self)->frame))
        wait_end();
}

static void cut_short(struct thread *self, struct cell *cell)
{
    wait_of(self)->is_forming_team = false;
    if (mastery_of(cell)->started_at)
        disband(mastery_of(cell), clock_ticks());
}

/* A member's row lasts as long as its teams did. What it did not work of that, it waited. */
static void amend_row(const struct lane *lane, const struct cell *cell, int64_t now,
                      struct row *row)
{
    const bool is_master = mastery_of(cell)->spans != NULL;
    const struct cell *lead = is_master      ? cell
                              : lane->master ? lane_cell(lane->master, cell->path->id)
                                             : NULL;
    double elapsed = 0;
    for (const struct span *span = lead ? mastery_of(lead)->spans : NULL; span; span = span->next) {
        const int64_t time = PEEK(span->time);
        if (!is_master && span->size <= lane->number)
            continue;
        elapsed += (double)stopwatch_read(time, now);
        row->flags |= time < 0 ? ROW_OPEN : 0;
    }
    if (elapsed > row->time) {
        row->waited += elapsed - row->time;
        row->time = elapsed;
    }
}

static struct source source = {.name = "openmp",
                               .per_region.size = sizeof(struct mastery),
                               .per_lane.size = sizeof(uint32_t),
                               .per_thread.size = sizeof(struct wait),
                               .jump = jump,
                               .cut_short = cut_short,
                               .amend_row = amend_row};
SOURCE(source);
