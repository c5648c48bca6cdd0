#include "runtime/thread.h"

#include "runtime/heap.h"
#include "runtime/pages.h"
#include "runtime/region.h"
#include "runtime/samples.h"
#include "runtime/signals.h"
#include "runtime/stacks.h"
#include "runtime/usage.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAPI_ROOM = 512 * 1024 };

THREAD_LOCAL struct thread *this_thread;
/* Set while attaching, since that can run an instrumented malloc, and after the thread's end. */
static THREAD_LOCAL bool is_barred;

static struct thread *_Atomic newest_thread;
static pthread_key_t exit_key;

struct thread *threads_newest(void)
{
    return newest_thread;
}

/* Records are used again and never freed, since a snapshot may be reading them. */
static struct thread *claim_record(void)
{
    const pid_t id = kernel_thread_id();
    for (struct thread *thread = newest_thread; thread; thread = thread->next) {
        pid_t none = 0;
        if (!atomic_compare_exchange_strong(&thread->id, &none, id))
            continue;
        if (samples_are_closed(thread))
            return thread;
        thread->id = 0;
    }
    const size_t vector = session.width * sizeof(uint64_t);
    const size_t meter = meter_size(session.plan),
                 sources = session.sampled_count * sizeof(struct sample_source);
    const size_t size = sizeof(struct thread) + 3 * vector + meter + sources;
    struct thread *thread = pages_alloc(size);
    if (!thread || !(thread->stacks = stacks_create())) {
        pages_free(thread, size);
        return NULL;
    }
    /* _Fork() and clone() run no handler, and their child has none of the counters' mappings. */
    madvise(thread, size, MADV_WIPEONFORK);
    thread->totals = (void *)(thread + 1);
    thread->usual = (void *)((char *)thread->totals + vector);
    thread->usual_ticks = thread->usual + session.width;
    thread->meter = (void *)(thread->usual_ticks + session.width);
    thread->sources = (void *)((char *)thread->meter + meter);
    thread->id = id;
    thread->next = newest_thread;
    while (!atomic_compare_exchange_weak(&newest_thread, &thread->next, thread))
        continue;
    return thread;
}

static void open_record(void *wants_slot)
{
    static _Atomic uint32_t attached;
    const bool needs_slot = *(const bool *)wants_slot;
    struct slot *slot = needs_slot ? slot_take() : NULL;
    struct cell *root = !slot                ? NULL
                        : slot_cell(slot, 0) ? slot_cell(slot, 0)
                                             : slot_add_cell(slot, path_at(0));
    struct thread *self =
        (root || !needs_slot) && heap_make_room(PAPI_ROOM) ? claim_record() : NULL;
    if (!self)
        session_note("memory ran out, so some threads were not measured");
    if (self) {
        self->slot = slot;
        self->current = root;
        if (slot)
            slot->owner = self;
        self->activity = needs_slot ? ACTIVITY_WORKING : ACTIVITY_WAITING;
        self->random = random_id();
        self->last_wait = 0;
        self->mpi_call = NULL;
        self->jumped = NULL;
        self->waiting_since = 0;
        /* Neighbouring threads and ranks start on different groups. */
        if (session.counts)
            meter_open(self->meter, session.plan,
                       attached++ +
                           (size_t)session.launch.rank * (session.plan->group_count / 2 | 1));
        const int64_t now = clock_ticks();
        self->read_at = now;
        self->rotation = (struct rotation){.group = self->meter->group, .began_at = now};
        samples_open(self);
        usage_thread_started();
        pthread_setspecific(exit_key, self);
    }
    this_thread = self;
}

/* PAPI needs more stack than a small thread, or a signal handler, may have. */
static struct thread *attach(bool needs_slot)
{
    struct quiet saved;
    quiet_begin(&saved);
    is_barred = true;
    errand_run(open_record, &needs_slot);
    if (this_thread) {
        signal_stack_lend(this_thread->stacks);
        signals_follow_stacks();
        is_barred = false;
    }
    quiet_end(&saved);
    return this_thread;
}

struct thread *thread_attach(void)
{
    if (is_barred || !session_wake() || !session_is_ours())
        return NULL;
    return this_thread ? this_thread : attach(true);
}

struct thread *thread_attach_worker(void)
{
    return is_barred || !session_is_ours() ? NULL : attach(false);
}

static void close_record(void *record)
{
    struct thread *self = record;
    region_settle(true);
    this_thread = NULL;
    is_barred = true;
    pthread_setspecific(exit_key, NULL);
    samples_close(self);
    if (session.counts)
        meter_close(self->meter);
    struct slot *slot = self->slot;
    usage_thread_ended(self);
    if (slot && !slot->master)
        slot_give_back(slot);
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

static void on_thread_exit(void *self)
{
    if (this_thread == self && session_is_ours())
        thread_release(self);
}

struct thread *thread_attach_first(void)
{
    bool needs_slot = true;
    struct quiet saved;
    quiet_begin(&saved);
    if (pthread_key_create(&exit_key, on_thread_exit) == 0)
        open_record(&needs_slot);
    quiet_end(&saved);
    return this_thread;
}
