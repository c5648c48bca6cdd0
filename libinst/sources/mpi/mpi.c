#include "sources/mpi/mpi.h"

#include "core/occupation.h"
#include "core/region.h"
#include "core/session.h"
#include "core/sites.h"
#include "sources/mpi/matches.h"

size_t calling_offset;
static struct source source;
static struct room of_matches;
static _Atomic uint32_t calling_threads;

/* In each cell; the room of the matches follows it. */
static struct time_doubt *doubt_of(const struct cell *cell)
{
    return room_in(cell, &source.per_region);
}

static inline bool is_file_call(const char *name)
{
    return UNLIKELY(name[4] == 'F') && strncmp(name, "MPI_File_", 9) == 0;
}

static bool admit(struct calling *calling)
{
    if (!registry_start())
        return false;
    if (calling_threads++)
        registry_is_shared = true;
    return calling->has_called = true;
}

/* For a call within one that takes a shortcut: whether it takes that over. */
static bool meet_shortcut(struct thread *self, struct mpi_call *call, const char *name,
                          bool is_binding)
{
    struct calling *calling = calling_of(self);
    char *shortcut = (char *)PEEK(self->taking.shortcut);
    if (is_binding || calling->awaited != name)
        return false;
    calling->awaited = NULL;
    *call = (struct mpi_call){.calling = calling,
                              .caller = (void *)(shortcut - offsetof(struct caller, shortcut))};
    return true;
}

bool mpi_call_begin_fully(struct mpi_call *call, const char *name, uintptr_t frame,
                          const void *return_address, bool is_binding)
{
    struct thread *self = session_enter();
    if (!self)
        return false;
    struct calling *calling = calling_of(self);
    struct cell *open = PEEK(calling->cell), *cell = NULL;
    const struct shortcut *shortcut = PEEK(self->taking.shortcut);
    if (UNLIKELY(shortcut) && shortcut->cell && frame < self->taking.frame) {
        const bool takes_over = meet_shortcut(self, call, name, is_binding);
        thread_leave(self, ACTIVITY_WORKING);
        return takes_over;
    }
    if (UNLIKELY(shortcut))
        shortcut_abandon(self);
    /* One binding may be built on another, and MPI-IO on the collectives: only the outer call
     * counts. A call from no deeper than the open one shows that that one was left. */
    if (UNLIKELY(open) && frame >= open->frame && region_unwind_to(self, open))
        region_cut_short(self, open);
    if (!PEEK(calling->cell) && (LIKELY(calling->has_called) || admit(calling)))
        cell = region_enter(self, &(struct region_id){.key = name, .name = name, .kind = KIND_MPI});
    if (cell) {
        const int64_t now = cell->is_fold ? clock_ticks() : PEEK(cell->entered_at);
        cell->frame = frame;
        calling->awaited = is_binding ? name : NULL;
        POKE(calling->return_address, return_address);
        POKE(calling->began_at, now);
        PUBLISH(calling->cell, cell);
        thread_occupy(self, is_file_call(name) ? OCCUPATION_IO : OCCUPATION_MPI, now);
    } else if (!is_binding && calling->awaited == name) {
        calling->awaited = NULL;
        cell = PEEK(calling->cell);
    }
    *call = (struct mpi_call){calling, cell, NULL, {.began_at = PEEK(calling->began_at)}};
    thread_leave(self, ACTIVITY_WORKING);
    return cell != NULL;
}

static inline struct caller *count_open_call(struct thread *self, int64_t now, bool has_returned)
{
    struct calling *calling = calling_of(self);
    const struct cell *cell = PEEK(calling->cell);
    const int64_t ticks = now > PEEK(calling->began_at) ? now - PEEK(calling->began_at) : 0;
    POKE(calling->cell, NULL);
    thread_occupy(self, OCCUPATION_OWN, now);
    registry_lock();
    struct caller *caller = caller_of(PEEK(self->lane), cell, PEEK(calling->return_address));
    if (LIKELY(caller)) {
        BUMP(caller->calls, 1);
        BUMP(caller->ticks, ticks);
        if (!has_returned)
            BUMP(caller->fruitless_ticks, ticks);
    }
    registry_unlock();
    return caller;
}

/* A call with regions inside it, as callbacks make, needs its place in the tree. */
static inline void offer_shortcut(struct thread *self, const struct mpi_call *call,
                                  enum timing timing)
{
    struct caller *caller = call->caller;
    struct cell *cell = call->cell;
    if (timing == TIMING_FULL || cell->is_fold || cell->recent) {
        caller->shortcut.pace.left = 0;
        return;
    }
    if (UNLIKELY(!caller->name)) {
        caller->name = cell->key;
        caller->shortcut = (struct shortcut){
            .occupation = OCCUPATION_MPI,
            .cell = cell,
            .sums = {{&cell->time, doubt_of(cell)}, {&caller->ticks, &caller->doubt}}};
    }
    caller->outer = cell->outer;
    *recent_caller(call->calling, (const void *)caller->record.key) = caller;
    shortcut_note_full_call(self, &caller->shortcut, call->time.ended_at, CHORE_MPI_CALL,
                            timing == TIMING_EXACT);
}

bool mpi_call_end_fully(struct mpi_call *call, enum timing timing)
{
    struct thread *self = session_enter();
    if (!self)
        return false;
    const struct calling *calling = calling_of(self);
    struct call_time *time = &call->time;
    /* It may have been cut short, and another begun, as where a thread runs several tasks in turn.
     */
    if (LIKELY(PEEK(calling->cell) && PEEK(calling->began_at) == time->began_at)) {
        time->ended_at =
            LIKELY(PEEK(self->current) == call->cell) || region_unwind_to(self, call->cell)
                ? region_leave(self, call->cell)
                : clock_ticks();
        time->ticks = time->ended_at - time->began_at;
        if (LIKELY(call->caller = count_open_call(self, time->ended_at, true))) {
            offer_shortcut(self, call, timing);
            return true;
        }
    }
    thread_leave(self, ACTIVITY_WORKING);
    return false;
}

bool mpi_enter(void)
{
    return registry_buckets && session_enter();
}

static bool start(const struct settings *settings)
{
    (void)settings;
    matches_use_rooms(&of_matches, &source.per_lane);
    source.per_region.size = sizeof(struct time_doubt) + of_matches.size;
    return true;
}

static void thread_start(struct thread *self)
{
    if (!calling_offset) {
        calling_offset = source.per_thread.offset;
        of_matches.offset = source.per_region.offset + sizeof(struct time_doubt);
    }
    POKE(calling_of(self)->cell, NULL);
    calling_of(self)->has_called = false;
    memset(calling_of(self)->recent, 0, sizeof calling_of(self)->recent);
}

static void thread_stop(struct thread *self)
{
    if (!calling_of(self)->has_called)
        return;
    registry_lock();
    episode_close(&calling_of(self)->episode);
    registry_unlock();
}

static void cut_short(struct thread *self, struct cell *cell)
{
    if (cell == PEEK(calling_of(self)->cell))
        count_open_call(self, clock_ticks(), false);
}

/* So that a job which hangs says where. */
static void emit_open_calls(const struct snapshot *snapshot, uint32_t table)
{
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next) {
        const struct calling *calling = calling_of(thread);
        struct caller open = {.cell = calling->cell, .lane = thread->lane};
        const int64_t ticks = snapshot->now - calling->began_at;
        const double time = clock_seconds_per_tick() * (double)ticks;
        uint32_t keys[3];
        if (!thread->id || !open.cell || !open.lane || ticks < 0)
            continue;
        open.site = site_number(calling->return_address);
        if (caller_keys(snapshot, &open, keys))
            journal_put_values(
                snapshot->writer, table, &mpi_sites, keys,
                (double[]){[SITE_CALLS] = 1, [SITE_TIME] = time, [SITE_FRUITLESS_TIME] = time});
    }
}

static void amend_row(const struct lane *lane, const struct cell *cell, int64_t now,
                      struct row *row)
{
    (void)lane, (void)now;
    const uint64_t shortcuts = PEEK(cell->shortcuts);
    if (cell->path->region.kind == KIND_MPI)
        row->overhead += ((double)PEEK(cell->calls) - (double)shortcuts) *
                             (costs[CHORE_MPI_CALL] - costs[CHORE_ENTRY]) +
                         shortcuts_cost(shortcuts, doubt_of(cell));
}

/* What a call's time leaves open, the time of the region around it without its children does too.
 */
static void emit_time_errors(const struct snapshot *snapshot)
{
    static const struct column columns[] = {
        {.name = "time_error", .unit = "s"},
        {.name = "self_time_error", .unit = "s"},
        {.name = "mpi_time_error", .unit = "s", .inclusive = true}};
    static const struct table table = {"untimed", BY(THREAD) | BY(REGION), columns,
                                       COUNT_OF(columns)};
    const uint32_t number = journal_put_table(snapshot->writer, &table);
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        for (uint32_t path = 1; lane->index < snapshot->lane_count && path < snapshot->path_count;
             path++) {
            const struct cell *cell = lane_cell(lane, path);
            if (!cell || !(PEEK(doubt_of(cell)->unseen) > 0))
                continue;
            const uint32_t thread = snapshot->threads[lane->index];
            const double error = clock_seconds_per_tick() * time_doubt_error(doubt_of(cell));
            journal_put_values(snapshot->writer, number, &table, (uint32_t[]){thread, path},
                               (double[]){error, error, error});
            journal_put_values(snapshot->writer, number, &table,
                               (uint32_t[]){thread, cell->path->parent->id},
                               (double[]){0, error, 0});
        }
    }
}

static void emit(const struct snapshot *snapshot)
{
    traffic_emit_bytes(snapshot);
    if (!calling_threads)
        return;
    emit_open_calls(snapshot, traffic_emit(snapshot));
    emit_time_errors(snapshot);
    episodes_emit(snapshot);
    matches_emit(snapshot);
}

static struct source source = {.name = "mpi",
                               .per_thread.size = sizeof(struct calling),
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = thread_stop,
                               .cut_short = cut_short,
                               .amend_row = amend_row,
                               .emit = emit};
SOURCE(source);
