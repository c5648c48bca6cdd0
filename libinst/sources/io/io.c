/* Each call goes into two tallies that only its thread writes: its region's, and the thread's own
 * for the file. Both times are stopwatches, so a snapshot sees a call that is still blocked. */
#include "sources/io/io.h"

#include "core/notes.h"
#include "core/occupation.h"
#include "core/pages.h"
#include "core/process.h"
#include "core/shortcut.h"
#include "core/source.h"
#include "sources/io/open_files.h"
#include "support/clock.h"

enum { FILES_PER_PAGE = 32, FILE_PAGES = MOST_FILES / FILES_PER_PAGE, SHORTCUTS = 8 };

struct io_tally {
    stopwatch time;
    _Atomic uint64_t calls, shortcuts, bytes[DIRECTION_NONE];
    struct time_doubt doubt;
};

struct thread_io {
    struct io_call timed; /* a copy, since the original may be gone; `began_at` is 0 for none */
    uintptr_t frame;
    bool has_occupied, is_outer, may_be_child;
    /* These carry on with the record's next thread. */
    struct io_tally *_Atomic files[FILE_PAGES];
    struct shortcut shortcuts[SHORTCUTS]; /* for a region and a file, whose tally picks one */
    char path[PATH_MAX];
};

static struct source source;

static inline struct thread_io *io_of(const struct thread *self)
{
    return room_in(self, &source.per_thread);
}

static inline struct io_tally *tally_of_cell(const struct cell *cell)
{
    return room_in(cell, &source.per_region);
}

static inline struct io_tally *tally_of_file(struct thread_io *io, uint32_t file)
{
    struct io_tally *page = PEEK(io->files[file / FILES_PER_PAGE]);
    if (UNLIKELY(!page)) {
        if (!(page = arena_alloc(FILES_PER_PAGE * sizeof *page))) {
            note_add("memory ran out, so some file I/O was not measured");
            return NULL;
        }
        PUBLISH(io->files[file / FILES_PER_PAGE], page);
    }
    return &page[file % FILES_PER_PAGE];
}

/* The calling thread, or NULL if its calls are not to be measured now. */
static inline struct thread *working_thread(void)
{
    struct thread *self = this_thread;
    if (!self || self->activity != ACTIVITY_WORKING || !PEEK(self->current))
        return NULL;
    struct thread_io *io = io_of(self);
    if (UNLIKELY(io->may_be_child) && (io->may_be_child = !process_is_measured()))
        return NULL;
    return self;
}

static inline bool is_within_library(const struct thread *self)
{
    const struct thread_io *io = io_of(self);
    const struct shortcut *shortcut = PEEK(self->taking.shortcut);
    return io->is_outer || (self->occupation != OCCUPATION_OWN && !io->has_occupied) ||
           (shortcut && shortcut->occupation != OCCUPATION_IO);
}

static inline uint32_t file_of(struct thread_io *io, int descriptor)
{
    const uint32_t file = open_file_recall(descriptor);
    return LIKELY(file != FILE_UNKNOWN && file < MOST_FILES) ? file
           : file == FILE_LEFT_OUT                           ? NO_FILE
                                   : open_file_identify(descriptor, io->path);
}

static inline void run_clocks(const struct io_call *call, int64_t ticks)
{
    BUMP(call->of_region->time, ticks);
    BUMP(call->of_file->time, ticks);
}

static inline void count_call(const struct io_call *call)
{
    BUMP(call->of_region->calls, 1);
    BUMP(call->of_file->calls, 1);
}

static inline void count_bytes(const struct io_call *call, enum direction direction, int64_t bytes)
{
    BUMP(call->of_region->bytes[direction], (uint64_t)bytes);
    BUMP(call->of_file->bytes[direction], (uint64_t)bytes);
}

/* A call that has found no file is undone. */
static inline void stop_timing(struct thread *self, int64_t now)
{
    struct thread_io *io = io_of(self);
    now = io->timed.of_file && now > io->timed.began_at ? now : io->timed.began_at;
    if (io->timed.of_file)
        run_clocks(&io->timed, now);
    if (io->has_occupied && self->occupation == OCCUPATION_IO)
        thread_occupy(self, OCCUPATION_OWN, now);
    io->timed.began_at = 0;
    io->has_occupied = io->is_outer = false;
}

/* A call that is still being timed was left unseen, or interrupted by a handler. Either way its
 * time ends here, so that no second counts twice. */
static inline void start_timing(struct thread *self, struct io_call *call)
{
    struct thread_io *io = io_of(self);
    if (UNLIKELY(PEEK(self->taking.shortcut)))
        shortcut_abandon(self);
    const int64_t now = clock_ticks();
    if (UNLIKELY(io->timed.began_at))
        stop_timing(self, now);
    call->of_region = tally_of_cell(PEEK(self->current));
    call->began_at = now;
    io->timed = (struct io_call){call->of_region, call->of_file, now};
    io->frame = (uintptr_t)call;
    if (call->of_file) {
        count_call(call);
        run_clocks(call, -now);
    }
    if ((io->has_occupied = self->occupation == OCCUPATION_OWN))
        thread_occupy(self, OCCUPATION_IO, now);
}

static inline bool is_being_timed(const struct thread *self, const struct io_call *call)
{
    return call->began_at && io_of(self)->timed.began_at == call->began_at;
}

bool io_begin(struct io_call *call, int descriptor)
{
    struct thread *self = open_file_recall(descriptor) == FILE_LEFT_OUT ? NULL : working_thread();
    if (!self || is_within_library(self))
        return false;
    thread_enter(self);
    const uint32_t file = file_of(io_of(self), descriptor);
    call->of_file = file ? tally_of_file(io_of(self), file) : NULL;
    if (call->of_file)
        start_timing(self, call);
    thread_leave(self, ACTIVITY_WORKING);
    return call->of_file != NULL;
}

bool io_begin_outer(struct io_call *call, uint32_t file)
{
    struct thread *self = working_thread();
    if (!self || io_of(self)->is_outer)
        return false;
    thread_enter(self);
    call->of_file = file ? tally_of_file(io_of(self), file) : NULL;
    start_timing(self, call);
    io_of(self)->is_outer = true;
    thread_leave(self, ACTIVITY_WORKING);
    return true;
}

void io_end(const struct io_call *call, enum direction direction, int64_t bytes)
{
    const int64_t now = clock_ticks();
    struct thread *self = working_thread();
    if (!self)
        return;
    thread_enter(self);
    if (LIKELY(is_being_timed(self, call))) {
        stop_timing(self, now);
        if (io_is_sampled)
            samples_note_io(self, now - call->began_at);
    }
    if (direction != DIRECTION_NONE && bytes > 0 && call->of_file)
        count_bytes(call, direction, bytes);
    thread_leave(self, ACTIVITY_WORKING);
}

static inline struct shortcut *shortcut_for(const struct thread *self, const struct io_call *call)
{
    return &io_of(self)->shortcuts[(uintptr_t)call->of_file / sizeof *call->of_file % SHORTCUTS];
}

static inline bool is_for(const struct shortcut *shortcut, const struct io_call *call)
{
    return shortcut->sums[0].time == &call->of_region->time &&
           shortcut->sums[1].time == &call->of_file->time;
}

bool io_begin_small(struct io_call *call, int descriptor)
{
    const uint32_t file = open_file_recall(descriptor);
    struct thread *self = file != FILE_UNKNOWN && file < MOST_FILES ? working_thread() : NULL;
    struct io_tally *page = self ? PEEK(io_of(self)->files[file / FILES_PER_PAGE]) : NULL;
    if (!page)
        return io_begin(call, descriptor);
    thread_enter(self);
    *call = (struct io_call){tally_of_cell(PEEK(self->current)), &page[file % FILES_PER_PAGE], 0};
    struct shortcut *shortcut = shortcut_for(self, call);
    const bool takes_it = is_for(shortcut, call) && shortcut_is_open(self, shortcut);
    if (takes_it) {
        count_call(call);
        BUMP(call->of_region->shortcuts, 1);
        shortcut_begin(self, shortcut, (uintptr_t)call);
    }
    thread_leave(self, ACTIVITY_WORKING);
    return takes_it || io_begin(call, descriptor);
}

static void offer_shortcut(const struct io_call *call)
{
    struct thread *self = working_thread();
    if (!self || self->occupation != OCCUPATION_OWN)
        return;
    thread_enter(self);
    struct shortcut *shortcut = shortcut_for(self, call);
    if (!is_for(shortcut, call)) {
        shortcut_close(self, shortcut);
        shortcut->sums[0] = (struct time_sum){&call->of_region->time, &call->of_region->doubt};
        shortcut->sums[1] = (struct time_sum){&call->of_file->time, &call->of_file->doubt};
    }
    shortcut_note_full_call(self, shortcut, call->began_at, CHORE_IO_CALL, false);
    thread_leave(self, ACTIVITY_WORKING);
}

void io_end_small(const struct io_call *call, enum direction direction, int64_t bytes)
{
    if (call->began_at) {
        io_end(call, direction, bytes);
        offer_shortcut(call);
        return;
    }
    struct thread *self = working_thread();
    if (!self)
        return;
    thread_enter(self);
    struct shortcut *shortcut = PEEK(self->taking.shortcut);
    if (LIKELY(shortcut)) {
        struct call_time time;
        shortcut_end(self, shortcut, &time);
        if (io_is_sampled && time.ticks)
            samples_note_io(self, time.ticks);
    }
    if (bytes > 0)
        count_bytes(call, direction, bytes);
    thread_leave(self, ACTIVITY_WORKING);
}

void io_open_begin(struct io_call *call)
{
    struct thread *self = working_thread();
    *call = (struct io_call){0};
    if (!self || is_within_library(self))
        return;
    thread_enter(self);
    start_timing(self, call);
    thread_leave(self, ACTIVITY_WORKING);
}

static void end_opening(struct thread *self, int descriptor)
{
    const int64_t now = clock_ticks();
    const uint32_t file = file_of(io_of(self), descriptor);
    struct io_call *timed = &io_of(self)->timed;
    if (file && (timed->of_file = tally_of_file(io_of(self), file))) {
        count_call(timed);
        run_clocks(timed, -timed->began_at);
    }
    stop_timing(self, now);
}

/* What MPI opens is its own, whichever thread or call goes on to use it. */
void io_open_end(const struct io_call *call, int descriptor)
{
    open_file_forget(descriptor);
    struct thread *self = working_thread();
    if (!self)
        return;
    thread_enter(self);
    if (is_being_timed(self, call))
        end_opening(self, descriptor);
    else if (is_within_library(self) && self->occupation != OCCUPATION_OPENMP)
        open_file_leave_out(descriptor);
    thread_leave(self, ACTIVITY_WORKING);
}

bool io_add_untimed(int descriptor, enum direction direction, int64_t bytes)
{
    struct thread *self = this_thread;
    /* In a child the record is wiped, and so has no region. */
    const bool has_ended = self && self->activity == ACTIVITY_ENDED && PEEK(self->current);
    if (bytes <= 0 || (!has_ended && (!working_thread() || is_within_library(self))))
        return false;
    thread_enter(self);
    const struct cell *cell = PEEK(self->current);
    while (has_ended && cell->outer)
        cell = cell->outer;
    const uint32_t file = file_of(io_of(self), descriptor);
    const struct io_call call = {tally_of_cell(cell),
                                 file ? tally_of_file(io_of(self), file) : NULL, 0};
    if (call.of_file) {
        count_call(&call);
        count_bytes(&call, direction, bytes);
    }
    thread_leave(self, has_ended ? ACTIVITY_ENDED : ACTIVITY_WORKING);
    return call.of_file != NULL;
}

void io_expect_vfork(void)
{
    if (this_thread)
        io_of(this_thread)->may_be_child = true;
}

static void abandon_call(struct thread *self)
{
    if (io_of(self)->timed.began_at)
        stop_timing(self, clock_ticks());
}

static void jump(struct thread *self, struct landing landing)
{
    const struct thread_io *io = io_of(self);
    if (!io->timed.began_at || !landing_skips(landing, io->timed.began_at, io->frame))
        return;
    const enum activity before = self->activity;
    thread_enter(self);
    abandon_call(self);
    thread_leave(self, before);
}

static void cut_short(struct thread *self, struct cell *cell)
{
    if (io_of(self)->timed.of_region == tally_of_cell(cell))
        abandon_call(self);
}

static void thread_start(struct thread *self)
{
    for (size_t i = 0; i < SHORTCUTS; i++) {
        io_of(self)->shortcuts[i].pace = (struct pace){0};
        io_of(self)->shortcuts[i].occupation = OCCUPATION_IO;
    }
}

static void amend_row(const struct lane *lane, const struct cell *cell, int64_t now,
                      struct row *row)
{
    (void)lane, (void)now;
    for (; cell; cell = cell->annex) {
        const struct io_tally *tally = tally_of_cell(cell);
        const uint64_t shortcuts = PEEK(tally->shortcuts);
        row->overhead += costs[CHORE_IO_CALL] * ((double)PEEK(tally->calls) - (double)shortcuts) +
                         shortcuts_cost(shortcuts, &tally->doubt) +
                         costs[CHORE_COLD_RETURN] * (double)PEEK(tally->calls);
    }
}

enum { TIME, READ_BYTES, WRITTEN_BYTES, CALLS, TIME_ERROR, COLUMN_COUNT };
#define COLUMN(name, unit, scope, inclusive)                                                       \
    {                                                                                              \
        name, unit, COMBINE_SUM, scope, inclusive, true, NULL, NULL                                \
    }
#define COLUMNS(scope, inclusive)                                                                  \
    {                                                                                              \
        [TIME] = COLUMN("io_time", "s", scope, inclusive),                                         \
        [READ_BYTES] = COLUMN("read_bytes", "bytes", scope, inclusive),                            \
        [WRITTEN_BYTES] = COLUMN("written_bytes", "bytes", scope, inclusive),                      \
        [CALLS] = COLUMN("io_calls", "calls", scope, inclusive), [TIME_ERROR] = {                  \
            "io_time_error",                                                                       \
            "s",                                                                                   \
            COMBINE_SUM,                                                                           \
            scope,                                                                                 \
            inclusive,                                                                             \
            false,                                                                                 \
            NULL,                                                                                  \
            NULL                                                                                   \
        }                                                                                          \
    }
static const struct column of_thread[] = COLUMNS(COLUMN_OF_THREAD, true),
                           of_process[] = COLUMNS(COLUMN_OF_PROCESS, false);
static const struct table by_region = {"io", BY(THREAD) | BY(REGION), of_thread, COLUMN_COUNT},
                          by_file = {"io_files", BY(FILE), of_process, COLUMN_COUNT},
                          by_interval = {"io_intervals", BY(INTERVAL), of_process, COLUMN_COUNT};

static void add_tally(double values[COLUMN_COUNT], const struct io_tally *tally,
                      const struct thread *owner, double tick)
{
    const int64_t time = PEEK(tally->time);
    int64_t open;
    const struct shortcut *shortcut = owner && PEEK(owner->taking.shortcut)
                                          ? shortcut_under_way(owner, clock_ticks(), &open)
                                          : NULL;
    if (shortcut && shortcut_adds_to(shortcut, &tally->time))
        values[TIME] += tick * (double)open;
    values[TIME_ERROR] += tick * time_doubt_error(&tally->doubt);
    values[TIME] += tick * (double)(time < 0 ? stopwatch_read(time, clock_ticks()) : time);
    values[READ_BYTES] += (double)PEEK(tally->bytes[DIRECTION_READ]);
    values[WRITTEN_BYTES] += (double)PEEK(tally->bytes[DIRECTION_WRITE]);
    values[CALLS] += (double)PEEK(tally->calls);
}

static void add_file(double values[COLUMN_COUNT], uint32_t file, double tick)
{
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next) {
        const struct io_tally *page = io_of(thread)->files[file / FILES_PER_PAGE];
        if (page)
            add_tally(values, &page[file % FILES_PER_PAGE], thread, tick);
    }
}

static void emit_regions(const struct snapshot *snapshot, double tick)
{
    const uint32_t number = journal_put_table(snapshot->writer, &by_region);
    for (const struct lane *lane = lanes_newest(); lane; lane = lane->next) {
        for (uint32_t path = 0; lane->index < snapshot->lane_count && path < snapshot->path_count;
             path++) {
            double values[COLUMN_COUNT] = {0};
            for (const struct cell *part = lane_cell(lane, path); part; part = part->annex)
                add_tally(values, tally_of_cell(part), lane->owner, tick);
            if (path == 0 || values[CALLS] > 0)
                journal_put_values(snapshot->writer, number, &by_region,
                                   (uint32_t[]){snapshot->threads[lane->index], path}, values);
        }
    }
}

static void emit(const struct snapshot *snapshot)
{
    const double tick = clock_seconds_per_tick();
    emit_regions(snapshot, tick);
    const uint32_t number = journal_put_table(snapshot->writer, &by_file);
    for (uint32_t file = ANY_FILE; file < MOST_FILES; file++) {
        double values[COLUMN_COUNT] = {0};
        if (file_name(file))
            add_file(values, file, tick);
        if (values[CALLS] == 0)
            continue;
        journal_put_label(snapshot->writer, DIMENSION_FILE, file, file_name(file));
        journal_put_values(snapshot->writer, number, &by_file, &file, values);
    }
}

static void read_axis(double *totals)
{
    const double tick = clock_seconds_per_tick();
    double values[COLUMN_COUNT] = {0};
    for (uint32_t file = ANY_FILE; file < MOST_FILES; file++)
        if (file_name(file))
            add_file(values, file, tick);
    for (size_t i = 0; i < by_interval.column_count; i++)
        totals[i] = values[i];
}

static struct source source = {.name = "io",
                               .per_region.size = sizeof(struct io_tally),
                               .per_thread.size = sizeof(struct thread_io),
                               .thread_start = thread_start,
                               .thread_stop = abandon_call,
                               .jump = jump,
                               .cut_short = cut_short,
                               .amend_row = amend_row,
                               .emit = emit,
                               .axis = &by_interval,
                               .read_axis = read_axis};
SOURCE(source);
