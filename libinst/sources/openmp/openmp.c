#include "sources/openmp/openmp.h"

#include "core/attach.h"
#include "core/cost.h"
#include "core/notes.h"
#include "core/occupation.h"
#include "core/pages.h"
#include "core/rank.h"
#include "core/region.h"
#include "core/session.h"
#include "core/source.h"
#include "sources/openmp/callers.h"
#include "sources/openmp/laps.h"
#include "sources/openmp/locks.h"

#include <math.h>

/* In microseconds. Posting a lap may take one cache miss for each member. */
enum { LEAST_LAP = 10, LEAST_LAP_PER_MEMBER = 2 };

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
    struct span first_span;
    const struct callers *_Atomic callers;
};

struct in_cell {
    struct mastery mastery;
    struct laps laps;
    struct locks locks;
    _Atomic uint64_t waits;
};

struct wait {
    struct laps *laps; /* of the innermost team, or NULL */
    int64_t started_at;
    uintptr_t frame;
    bool is_forming_team;
};

static struct source source;

static struct in_cell *own_part(const struct cell *cell)
{
    return room_in(cell, &source.per_region);
}

static struct mastery *mastery_of(const struct cell *cell)
{
    return &own_part(cell)->mastery;
}

static uint32_t *open_teams(const struct lane *lane)
{
    return room_in(lane, &source.per_lane);
}

static struct wait *wait_of(const struct thread *self)
{
    return room_in(self, &source.per_thread);
}

static struct team *team_for(struct thread *self, struct cell *cell)
{
    struct lane *lane = PEEK(self->lane);
    struct mastery *mastery = mastery_of(cell);
    struct lap_boards *boards =
        UNLIKELY(!mastery->team && !cell->is_fold) ? arena_alloc(sizeof *boards) : NULL;
    if (boards && (mastery->team = arena_alloc(sizeof *mastery->team)))
        *mastery->team = (struct team){.master = lane,
                                       .lead = cell,
                                       .path = cell->path,
                                       .boards = boards,
                                       .depth = *open_teams(lane)};
    if (boards)
        mastery->callers = callers_find(self);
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
    struct team *team = cell ? team_for(self, cell) : NULL;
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

static struct span *add_span(struct mastery *mastery, uint32_t size)
{
    struct span *span = &mastery->first_span;
    if (PEEK(mastery->spans) && !(span = arena_alloc(sizeof *span)))
        return NULL;
    span->next = PEEK(mastery->spans);
    span->size = size;
    mastery->spans = span;
    rank_note_team(size);
    POKE(mastery->team->boards->least_posted,
         clock_rough_ticks(LEAST_LAP + LEAST_LAP_PER_MEMBER * (int64_t)size));
    return span;
}

static void open_span(struct mastery *mastery, uint32_t size)
{
    const int64_t started_at = mastery->started_at;
    struct span *span = PEEK(mastery->spans);
    while (span && span->size != size)
        span = span->next;
    mastery->open_span = span = LIKELY(span) ? span : add_span(mastery, size);
    if (span)
        BUMP(span->time, -started_at);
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
        samples_mark(self);
        if (was_plain)
            thread_give_up_lane(self);
        POKE(self->lane, lane);
    }
    if (PEEK(lane->owner) != self)
        lane->owner = self;
    return lane_cell_for(lane, team->path);
}

static inline void begin_share(struct thread *self, struct cell *cell, const struct team *team,
                               uint32_t number)
{
    struct laps *laps = &own_part(cell)->laps;
    cell_begin(self, cell, &team->draw, number);
    if (self->occupation == OCCUPATION_OPENMP)
        thread_occupy(self, OCCUPATION_OWN, PEEK(cell->entered_at));
    laps_begin(laps, team->boards, number == 0, self, PEEK(cell->entered_at));
    laps->outer = number ? NULL : wait_of(self)->laps;
    wait_of(self)->laps = laps;
}

bool team_member_begin(const struct team *team, uint32_t number, uint32_t size)
{
    struct thread *self = LIKELY(this_thread) ? this_thread : thread_attach_worker();
    if (!self || !thread_is_free(self) || (number == 0 && PEEK(self->lane) != team->master))
        return false;
    const enum activity before = self->activity;
    thread_enter(self);
    struct cell *cell = number ? join(self, team, number) : team->lead;
    wait_of(self)->is_forming_team = false;
    if (cell && number == 0)
        open_span(mastery_of(cell), size);
    if (cell)
        begin_share(self, cell, team, number);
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
        BUMP(own_part(PEEK(self->current))->waits, 1);
    }
    return now;
}

void team_member_end(const struct team *team)
{
    struct thread *self = session_enter();
    if (!self)
        return;
    struct cell *cell = PEEK(self->current);
    if (UNLIKELY(cell->path != team->path || cell->is_annex) &&
        !region_unwind_to(self, cell = lane_cell(PEEK(self->lane), team->path->id))) {
        thread_leave(self, ACTIVITY_WORKING);
        return;
    }
    const int64_t now = cell_end(self, cell);
    lap_arrive(&own_part(cell)->laps, self, now);
    wait_of(self)->laps = own_part(cell)->laps.outer;
    start_waiting(self, now);
}

void team_end(const struct team *team)
{
    struct thread *self = this_thread;
    struct cell *cell = team->lead;
    /* A jump may have ended it already. */
    if (!self || !thread_is_free(self) || !mastery_of(cell)->started_at)
        return;
    const bool is_waiting = self->activity == ACTIVITY_WAITING;
    thread_enter(self);
    wait_of(self)->is_forming_team = false;
    const int64_t now = is_waiting ? stop_waiting(self) : clock_ticks();
    if (LIKELY(is_waiting)) {
        lap_depart(&own_part(cell)->laps, self, now);
        cell->lingered += now - wait_of(self)->started_at;
    }
    cell_note_length(cell, now - mastery_of(cell)->started_at);
    disband(mastery_of(cell), now);
    samples_mark(self);
    PUBLISH(self->current, cell->outer);
    thread_leave(self, ACTIVITY_WORKING);
}

static void begin_inner_wait(struct thread *self, int64_t now)
{
    if (counters_are_on)
        counters_wait_begins(self, now);
    POKE(self->waiting_since, now);
    start_waiting(self, now);
}

bool wait_begin(enum wait_kind kind, uintptr_t frame)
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
    const int64_t now = clock_ticks();
    if (kind == WAIT_BARRIER && wait_of(self)->laps)
        lap_arrive(wait_of(self)->laps, self, now);
    wait_of(self)->frame = frame;
    begin_inner_wait(self, now);
    return true;
}

void wait_end(enum wait_kind kind, const void *return_address)
{
    struct thread *self = this_thread;
    if (!self || self->activity != ACTIVITY_WAITING)
        return;
    const int64_t now = stop_waiting(self);
    if (kind == WAIT_BARRIER && wait_of(self)->laps)
        lap_depart(wait_of(self)->laps, self, now);
    else if (kind < WAIT_BARRIER)
        locks_add(&own_part(lane_cell(PEEK(self->lane), PEEK(self->current)->path->id))->locks,
                  (enum lock_construct)kind, return_address, now - wait_of(self)->started_at);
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
        begin_inner_wait(self, clock_ticks());
    }
}

static void jump(struct thread *self, struct landing landing)
{
    if (PEEK(self->waiting_since) &&
        landing_skips(landing, wait_of(self)->started_at, wait_of(self)->frame))
        wait_end(WAIT_OTHER, NULL);
}

static void cut_short(struct thread *self, struct cell *cell)
{
    wait_of(self)->is_forming_team = false;
    if (wait_of(self)->laps == &own_part(cell)->laps)
        wait_of(self)->laps = own_part(cell)->laps.outer;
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
    if (lead && mastery_of(lead)->spans)
        row->overhead +=
            (double)PEEK(cell->calls) * (costs[CHORE_TEAM_MEMBER] - costs[CHORE_ENTRY]);
    row->overhead += (double)PEEK(own_part(cell)->waits) * costs[CHORE_WAIT];
    if (elapsed > row->time) {
        row->waited += elapsed - row->time;
        row->time = elapsed;
    }
}

static void thread_start(struct thread *self)
{
    wait_of(self)->laps = NULL;
}

/* In ticks. A worker's laps end before the tasks that it runs in the closing barrier. */
static double moving_imbalance(const struct lane *master, const struct cell *lead, int64_t now)
{
    const int64_t pace = PEEK(own_part(lead)->laps.pace);
    int64_t most = PEEK(own_part(lead)->laps.work);
    for (const struct lane *lane = lanes_newest(); lane && pace > most; lane = lane->next) {
        const struct cell *cell = lane->master == master ? lane_cell(lane, lead->path->id) : NULL;
        const struct cell *annex = cell ? cell->annex : NULL;
        const int64_t work = (cell ? PEEK(own_part(cell)->laps.work) : 0) +
                             (annex ? stopwatch_read(PEEK(annex->time), now) : 0);
        most = work > most ? work : most;
    }
    return fmax(0, (double)(pace - most));
}

static void emit(const struct snapshot *snapshot)
{
    static const struct column columns[] = {
        {.name = "moving_imbalance_time", .unit = "s", .inclusive = true},
        {.name = "lock_wait_time", .unit = "s", .inclusive = true, .listed = true}};
    static const struct table waits = {"openmp", BY(THREAD) | BY(REGION), columns,
                                       COUNT_OF(columns)};
    const uint32_t number = journal_put_table(snapshot->writer, &waits),
                   sites = journal_put_table(snapshot->writer, &lock_sites);
    const double tick = clock_seconds_per_tick();
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        for (uint32_t path = 0; lane->index < snapshot->lane_count && path < snapshot->path_count;
             path++) {
            const struct cell *cell = lane_cell(lane, path);
            if (!cell)
                continue;
            callers_emit(mastery_of(cell)->callers, snapshot->writer, path);
            const uint32_t keys[] = {snapshot->threads[lane->index], path};
            const double values[] = {
                tick * moving_imbalance(lane, cell, snapshot->now),
                locks_emit(&own_part(cell)->locks, snapshot->writer, sites, keys[0], path)};
            if (values[0] > 0 || values[1] > 0)
                journal_put_values(snapshot->writer, number, &waits, keys, values);
        }
    }
}

static struct source source = {.name = "openmp",
                               .per_region.size = sizeof(struct in_cell),
                               .per_lane.size = sizeof(uint32_t),
                               .per_thread.size = sizeof(struct wait),
                               .thread_start = thread_start,
                               .jump = jump,
                               .cut_short = cut_short,
                               .amend_row = amend_row,
                               .emit = emit};
SOURCE(source);
