/* Samples each thread's call stack, and the addresses of the events that were asked for. A thread
 * only marks how far its rings had got when its region changed; the samples are sorted later, as a
 * rule by the flusher.
 *
 * Nobody waits for anybody: whoever sorts claims each record by moving the ring's tail. */
#include "core/notes.h"
#include "core/probes.h"
#include "core/rest.h"
#include "core/shortcut.h"
#include "core/stacks.h"
#include "core/threads.h"
#include "counters/allowance.h"
#include "sources/samples/addresses.h"
#include "sources/samples/call_stacks.h"
#include "sources/samples/sample_cost.h"
#include "support/clock.h"

#include <math.h>
#include <sched.h>
#include <unistd.h>

/* In seconds. */
#define ADDRESS_PATIENCE 0.05
/* Their rings are locked memory, and far more threads than CPUs cannot all be at work. */
enum { LEAST_STACK_THREADS = 64, STACK_THREADS_PER_CPU = 2 };
enum { MOST_MARKS = 256 };
/* Threads that end together have to take turns at the call tree. */
enum { LAST_ATTEMPTS = 50 };

/* One event on one thread. */
struct stream {
    struct sampler sampler;
    struct sampler_count before; /* by the threads that had this record earlier */
    _Atomic uint64_t events, counted_time, missed_time;
    uint64_t marked;          /* the head of the last mark */
    _Atomic uint32_t written; /* marks so far; one is overwritten once the tail has passed it */
    struct sample_mark {
        _Atomic uint64_t head;
        const struct lane *_Atomic lane;
        _Atomic uint32_t path;
    } marks[MOST_MARKS];
    struct stack_trail trail;
};

/* In each thread's room. `pins` is one of these, plus one for each other thread that is sorting. */
enum { SAMPLERS_CLOSED, SAMPLERS_CLOSING, SAMPLERS_OPEN };
struct streams {
    _Atomic uint32_t pins;
    int64_t io_ticks, io_due; /* since the last sample of file I/O, and from one to the next */
    struct stream items[];
};

bool io_is_sampled;
static bool samples_are_on;
static struct source source;
/* The events whose addresses are sampled come first, and then those with stacks. */
static struct sampled_event events[2 * MAX_SAMPLED_EVENTS + 1];
static size_t event_count, first_with_stacks;
static _Atomic int64_t stack_threads_left;
static _Atomic double last_patience;
static _Atomic uint64_t all_samples;
static double sample_cost; /* in ticks */

static struct streams *streams_of(const struct thread *thread)
{
    return room_in(thread, &source.per_thread);
}

static struct sample_key place_now(const struct thread *thread, size_t event)
{
    const struct shortcut *shortcut = thread->taking.shortcut;
    const struct cell *cell = shortcut && shortcut->cell ? shortcut->cell : thread->current;
    return (struct sample_key){thread->lane, 0, cell ? cell->path->id : 0, 0, (uint16_t)event};
}

static _Atomic uint64_t *samples_in(const struct cell *cell)
{
    return room_in(cell, &source.per_region);
}

static void count_sample(const struct sample_key *key)
{
    const struct cell *cell = key->lane ? lane_cell(key->lane, key->path) : NULL;
    if (cell)
        ++*samples_in(cell);
    all_samples++;
}

/* The head is read before the region, and the region before the marks: an owner that has since
 * moved on has left a mark. A mark that is overwritten meanwhile makes the claim fail. */
static void sort_stream(const struct thread *thread, size_t event)
{
    struct stream *stream = &streams_of(thread)->items[event];
    const uint64_t head = sampler_head(&stream->sampler);
    const struct sample_key latest = place_now(thread, event);
    const uint32_t written = stream->written;
    uint32_t next = written - MOST_MARKS + 1;
    /* A worker's first samples wait for it to have a lane. */
    for (struct ring_record record; latest.lane && sampler_peek(&stream->sampler, head, &record);) {
        while (next != written && (stream->marks[next % MOST_MARKS].head <= record.start ||
                                   stream->written - next >= MOST_MARKS))
            next++;
        struct sample_key key = latest;
        if (next != written) {
            key.lane = stream->marks[next % MOST_MARKS].lane;
            key.path = stream->marks[next % MOST_MARKS].path;
        }
        if (event >= first_with_stacks)
            stack_trail_add(&stream->trail, &stream->sampler, &record, key.path);
        if (!sampler_take(&stream->sampler, &record))
            continue;
        count_sample(&key);
        if (event < first_with_stacks)
            addresses_add(&key, &record);
    }
}

static void sort_thread(const struct thread *thread)
{
    for (size_t event = 0; event < event_count; event++) {
        struct stream *stream = &streams_of(thread)->items[event];
        if (stream->sampler.ring && event < first_with_stacks) {
            sort_stream(thread, event);
        } else if (stream->sampler.ring && call_stacks_take()) {
            sort_stream(thread, event);
            stack_trail_slow_down(&stream->trail, &stream->sampler);
            call_stacks_release();
        }
    }
}

static void add_stream(struct sampler_count *sum, const struct stream *stream)
{
    sum->events += stream->events;
    sum->times.counted += stream->counted_time;
    sum->times.missed += stream->missed_time;
}

static void count_thread(const struct thread *thread)
{
    for (size_t event = 0; event < event_count; event++) {
        struct stream *stream = &streams_of(thread)->items[event];
        struct sampler_count count;
        if (sampler_count(&stream->sampler, &count)) {
            stream->events = stream->before.events + count.events;
            stream->counted_time = stream->before.times.counted + count.times.counted;
            stream->missed_time = stream->before.times.missed + count.times.missed;
        } else if (event < first_with_stacks) {
            note_add("the program closed the descriptors of sampled events, so their exact "
                     "counts stop there; sampling went on");
        }
    }
}

static bool pin(struct thread *thread)
{
    for (uint32_t pins = streams_of(thread)->pins; pins >= SAMPLERS_OPEN;)
        if (atomic_compare_exchange_weak(&streams_of(thread)->pins, &pins, pins + 1))
            return true;
    return false;
}

static void unpin(struct thread *thread)
{
    if (--streams_of(thread)->pins != SAMPLERS_CLOSING)
        return;
    stack_threads_left += streams_of(thread)->items[first_with_stacks].sampler.counts;
    for (size_t event = 0; event < event_count; event++)
        sampler_close(&streams_of(thread)->items[event].sampler);
    streams_of(thread)->pins = SAMPLERS_CLOSED;
}

static void for_each_thread(void (*visit)(const struct thread *))
{
    for (struct thread *thread = threads_newest(); thread; thread = thread->next) {
        if (pin(thread)) {
            visit(thread);
            unpin(thread);
        }
    }
}

__attribute__((noinline)) static void add_mark(struct thread *self, size_t event)
{
    struct stream *stream = &streams_of(self)->items[event];
    const uint32_t written = PEEK(stream->written);
    stream->marked = sampler_head(&stream->sampler);
    /* One mark stays spare, so that none is overwritten while it can still be needed. A ring of
     * stacks holds too few for that. */
    if (event < first_with_stacks &&
        (stream->marks[(written + 1) % MOST_MARKS].head > sampler_tail(&stream->sampler) ||
         sampler_is_filling(&stream->sampler))) {
        sort_stream(self, event);
        return;
    }
    const struct sample_key place = place_now(self, event);
    struct sample_mark *mark = &stream->marks[written % MOST_MARKS];
    atomic_store_explicit(&mark->head, stream->marked, memory_order_release);
    atomic_store_explicit(&mark->lane, place.lane, memory_order_release);
    atomic_store_explicit(&mark->path, place.path, memory_order_release);
    stream->written = written + 1;
    atomic_thread_fence(memory_order_release);
}

/* With one ring, the hot path watches its head. With several it always comes here. */
static void watch_rings(struct thread *self, size_t count)
{
    static const uint64_t still = 0, always = 1;
    self->samples_head = &still;
    self->samples_marked = 0;
    for (size_t event = 0; event < count; event++) {
        const struct sampler *sampler = &streams_of(self)->items[event].sampler;
        if (sampler->ring)
            self->samples_head = self->samples_head == &still
                                     ? (const uint64_t *)&sampler->ring->data_head
                                     : &always;
    }
}

void samples_add_marks(struct thread *self)
{
    for (size_t event = 0; event < event_count; event++) {
        const struct stream *stream = &streams_of(self)->items[event];
        if (stream->sampler.ring && UNLIKELY(sampler_head(&stream->sampler) != stream->marked))
            add_mark(self, event);
        if (stream->sampler.ring && self->samples_head == (void *)&stream->sampler.ring->data_head)
            self->samples_marked = stream->marked;
    }
}

static void sample_io(struct thread *self)
{
    struct streams *streams = streams_of(self);
    struct stream *clock = &streams->items[first_with_stacks];
    struct quiet saved;
    quiet_begin(&saved);
    const double tick = 1e9 * clock_seconds_per_tick();
    if (clock->sampler.ring && streams->io_due && call_stacks_take()) {
        sort_stream(self, first_with_stacks);
        stack_trail_add_own(&clock->trail, &clock->sampler, place_now(self, 0).path,
                            (uint64_t)(tick * (double)streams->io_ticks));
        call_stacks_release();
        streams->io_ticks = 0;
    }
    streams->io_due = clock->sampler.ring
                          ? (int64_t)((double)stack_trail_period(&clock->trail) / tick)
                          : INT64_MAX;
    quiet_end(&saved);
}

void samples_note_io(struct thread *self, int64_t ticks)
{
    if (UNLIKELY((streams_of(self)->io_ticks += ticks) >= streams_of(self)->io_due))
        side_stack_call(self->stacks, (uintptr_t)self, 0, 0, sample_io);
}

static void sort_all(void)
{
    for_each_thread(sort_thread);
    double threads = 0;
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        threads += streams_of(thread)->pins >= SAMPLERS_OPEN;
    const double spent =
        (double)all_samples * sample_cost * clock_seconds_per_tick() + flusher_cpu_time();
    POKE(background_share, spent / (fmax(1, threads) * clock_seconds_since_start()));
}

static void amend_row(const struct lane *lane, const struct cell *cell, int64_t now,
                      struct row *row)
{
    (void)lane, (void)now;
    row->overhead += sample_cost * (double)PEEK(*samples_in(cell));
}

static double patience(void)
{
    double least = samples_are_on && first_with_stacks ? ADDRESS_PATIENCE : INFINITY;
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        if (streams_of(thread)->pins >= SAMPLERS_OPEN && !events[first_with_stacks].cause)
            least = fmin(least,
                         stack_trail_patience(&streams_of(thread)->items[first_with_stacks].trail));
    last_patience = least;
    return least;
}

static bool start(const struct settings *settings)
{
    size_t stack_count;
    const struct sampled_event *with_stacks = call_stacks_start(settings, &stack_count);
    if (!with_stacks)
        return false;
    first_with_stacks = settings->sampling.count;
    for (; event_count < first_with_stacks + stack_count; event_count++) {
        events[event_count] = event_count < first_with_stacks
                                  ? settings->sampling.events[event_count]
                                  : with_stacks[event_count - first_with_stacks];
        samples_are_on |= !events[event_count].cause;
    }
    sample_cost = with_stacks->cause ? 0 : sample_cost_measure(with_stacks);
    io_is_sampled = with_stacks->remark != NULL;
    stack_threads_left =
        LEAST_STACK_THREADS + STACK_THREADS_PER_CPU * sysconf(_SC_NPROCESSORS_CONF);
    source.per_thread.size = sizeof(struct streams) + event_count * sizeof(struct stream);
    return !first_with_stacks || addresses_start();
}

static void open_stream(struct stream *stream, size_t event, bool may_copy_stacks)
{
    stream->marked = 0;
    stream->before = (struct sampler_count){0};
    add_stream(&stream->before, stream);
    for (size_t i = 0; i < MOST_MARKS; i++)
        POKE(stream->marks[i].head, 0);
    if (event >= first_with_stacks)
        stack_trail_begin(&stream->trail, event - first_with_stacks);
    if (events[event].cause)
        return;
    if (event >= first_with_stacks && !may_copy_stacks)
        note_add("the program had so many threads at once that some have no call stacks");
    else if (!sampler_open(&stream->sampler, &events[event]))
        note_add("some threads were not sampled, for lack of descriptors or lockable memory; "
                 "raise ulimit -n and ulimit -l");
}

static void thread_start(struct thread *self)
{
    struct streams *streams = streams_of(self);
    const struct stream *clock = &streams->items[first_with_stacks];
    watch_rings(self, 0);
    if (!samples_are_on)
        return;
    /* The counters have first call on the descriptors. */
    const bool may_copy_stacks = stack_threads_left > 0 && !allowance_is_scarce();
    for (size_t event = 0; event < event_count; event++)
        open_stream(&streams->items[event], event, may_copy_stacks);
    stack_threads_left -= clock->sampler.counts;
    watch_rings(self, event_count);
    streams->io_ticks = streams->io_due = 0;
    streams->pins = SAMPLERS_OPEN;
    if (clock->sampler.ring && stack_trail_patience(&clock->trail) < last_patience)
        rest_interrupt();
}

static bool has_unsorted(const struct thread *thread)
{
    for (size_t event = 0; event < event_count; event++) {
        const struct sampler *sampler = &streams_of(thread)->items[event].sampler;
        if (sampler->ring && sampler_tail(sampler) < sampler_head(sampler))
            return true;
    }
    return false;
}

/* If another thread is sorting these samples, that one does the closing, a moment later. */
static void thread_stop(struct thread *self)
{
    if (!samples_are_on)
        return;
    for (size_t attempt = 0; attempt < LAST_ATTEMPTS && has_unsorted(self); attempt++) {
        if (attempt)
            sched_yield();
        sort_thread(self);
    }
    count_thread(self);
    watch_rings(self, 0);
    unpin(self);
}

static bool is_done_with(const struct thread *thread)
{
    return streams_of(thread)->pins == SAMPLERS_CLOSED;
}

static void emit(const struct snapshot *snapshot)
{
    struct sampler_count totals[COUNT_OF(events)] = {0};
    for_each_thread(count_thread);
    for (const struct thread *thread = threads_newest(); thread; thread = thread->next)
        for (size_t event = 0; event < event_count; event++)
            add_stream(&totals[event], &streams_of(thread)->items[event]);
    addresses_emit(snapshot, events, totals, first_with_stacks);
    call_tree_emit(snapshot, events + first_with_stacks, totals + first_with_stacks);
}

static struct source source = {.name = "samples",
                               .per_region.size = sizeof(uint64_t),
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = thread_stop,
                               .is_done_with = is_done_with,
                               .tick = sort_all,
                               .patience = patience,
                               .amend_row = amend_row,
                               .emit = emit};
SOURCE(source);
