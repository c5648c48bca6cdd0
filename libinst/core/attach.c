#include "core/attach.h"

#include "core/checkers.h"
#include "core/heap.h"
#include "core/notes.h"
#include "core/process.h"
#include "core/rank.h"
#include "core/region.h"
#include "core/signals.h"
#include "core/source.h"
#include "core/stacks.h"
#include "counters/allowance.h"

#include <pthread.h>

enum { PAPI_ROOM = 512 * 1024 };

static THREAD_LOCAL bool is_barred;
static pthread_key_t exit_key;

bool thread_is_barred(void)
{
    return is_barred;
}

struct newcomer {
    bool needs_lane;
    const void *start_function;
};

static void open_record(void *argument)
{
    const struct newcomer *newcomer = argument;
    const bool needs_lane = newcomer->needs_lane;
    struct lane *lane = needs_lane ? lane_take(newcomer->start_function) : NULL;
    struct cell *root = lane ? lane_cell_for(lane, path_at(0)) : NULL;
    struct thread *self =
        (root || !needs_lane) && heap_make_room(PAPI_ROOM) ? threads_claim() : NULL;
    if (!self) {
        note_add("memory ran out, so some threads were not measured");
        return;
    }
    self->lane = lane;
    self->current = root;
    self->activity = needs_lane ? ACTIVITY_WORKING : ACTIVITY_WAITING;
    self->jumped = NULL;
    self->waiting_since = 0;
    self->taking.shortcut = NULL;
    self->taking.own_kept = 0;
    self->occupation = needs_lane ? OCCUPATION_OWN : OCCUPATION_OPENMP;
    for (enum occupation occupation = 0; occupation < OCCUPATION_COUNT; occupation++)
        self->occupied[occupation] = occupation == self->occupation ? -clock_ticks() : 0;
    allowance_is_modest = newcomer->start_function != NULL;
    rank_note_cpus();
    EACH_SOURCE (source, thread_start)
        source->thread_start(self);
    if (lane)
        lane->owner = self;
    pthread_setspecific(exit_key, self);
    this_thread = self;
}

/* A thread's whole is always read, however many short ones share its lane. */
void thread_begin_program(struct thread *self)
{
    cell_begin(self, self->current, &(struct team_draw){.weight = 1}, 0);
}

/* PAPI needs more stack than a small thread, or a signal handler, may have. */
static struct thread *attach(struct newcomer newcomer)
{
    struct quiet saved;
    quiet_begin(&saved);
    const int64_t used = clock_thread_nanoseconds();
    is_barred = true;
    errand_run(open_record, &newcomer);
    if (this_thread) {
        signal_stack_lend(this_thread->stacks);
        signals_follow_stacks();
        is_barred = false;
    }
    if (this_thread && newcomer.needs_lane) {
        PEEK(this_thread->lane)->attaching += clock_thread_nanoseconds() - used;
        thread_begin_program(this_thread);
    }
    quiet_end(&saved);
    return this_thread;
}

struct thread *thread_attach(const void *start_function)
{
    return is_barred || !process_is_measured() ? NULL
                                               : attach((struct newcomer){true, start_function});
}

struct thread *thread_attach_worker(void)
{
    return is_barred || !process_is_measured() ? NULL : attach((struct newcomer){false, NULL});
}

void thread_give_up_lane(struct thread *self)
{
    struct quiet saved;
    quiet_begin(&saved);
    for (struct cell *cell; (cell = PEEK(self->current));)
        region_cut_short(self, cell);
    struct lane *lane = self->lane;
    self->lane = NULL;
    lane_give_back(lane);
    quiet_end(&saved);
}

static void close_record(void *record)
{
    struct thread *self = record;
    const int64_t used = clock_thread_nanoseconds();
    if (self->activity == ACTIVITY_INSIDE || self->activity == ACTIVITY_INTERRUPTED)
        region_recover(self);
    region_settle(true);
    this_thread = NULL;
    is_barred = true;
    pthread_setspecific(exit_key, NULL);
    EACH_SOURCE (source, thread_stop)
        source->thread_stop(self);
    struct lane *lane = self->lane;
    if (lane && lane_is_plain(lane))
        lane->attaching += clock_thread_nanoseconds() - used;
    if (lane && !lane->master)
        lane_give_back(lane);
    self->id = 0;
}

void thread_release(struct thread *self)
{
    struct quiet saved;
    quiet_begin(&saved);
    signal_stack_take_back();
    errand_run(close_record, self);
    quiet_end(&saved);
}

/* It asks for a second round, so that the program's own destructors are measured. */
static void on_thread_exit(void *self)
{
    static THREAD_LOCAL bool has_asked;
    if (!has_asked && (has_asked = pthread_setspecific(exit_key, self) == 0))
        return;
    checker_forget_frames();
    if (this_thread == self && process_is_measured())
        thread_release(self);
}

struct thread *thread_attach_first(void)
{
    struct quiet saved;
    quiet_begin(&saved);
    if (pthread_key_create(&exit_key, on_thread_exit) == 0)
        open_record(&(struct newcomer){true, NULL});
    quiet_end(&saved);
    return this_thread;
}
