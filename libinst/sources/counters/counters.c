/* Starts the counters, and gives the estimator the real clock and meter. */
#include "core/cost.h"
#include "core/pages.h"
#include "core/probes.h"
#include "core/process.h"
#include "core/settings.h"
#include "core/stacks.h"
#include "counters/direct_read.h"
#include "sources/counters/axis.h"
#include "sources/counters/rows.h"
#include "support/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CALIBRATION_READS = 9 };

/* The most that can be counted in a nanosecond. Page faults and the like each enter the kernel. */
#define TOP_CLOCK_RATE 1.02
#define TOP_SOFTWARE_RATE 0.01
#define TOP_HARDWARE_RATE 64.0

static uint64_t *footprint;
static double budget;
static struct source source;

static int64_t now(void *thread)
{
    (void)thread;
    return clock_ticks();
}

static uintptr_t read_on_side_stack(struct counting_thread *thread, uint64_t *totals,
                                    uint64_t ticks)
{
    const int error = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const bool ok = meter_advance(thread->meter, totals, ticks);
    pthread_setcancelstate(cancel_state, NULL);
    if (UNLIKELY(thread->meter->beside.handles.is_behind))
        thread->new_flags |= ROW_COMPONENTS_BEHIND;
    if (UNLIKELY(!ok))
        thread->new_flags |= thread->meter->state == METER_NO_DESCRIPTORS ? ROW_NO_DESCRIPTORS
                             : thread->meter->state == METER_CLOSED       ? ROW_CLOSED
                                                                          : ROW_UNSCHEDULED;
    errno = error;
    return ok;
}

static bool read_meter(void *thread, uint64_t *totals, int64_t ticks)
{
    const struct thread *self = thread;
    return meter_advance_directly(counting_thread(self)->meter, totals) ||
           side_stack_call(self->stacks, (uintptr_t)counting_thread(self), (uintptr_t)totals,
                           (uintptr_t)(ticks > 0 ? ticks : 0), read_on_side_stack);
}

static void use_group(void *thread, size_t group)
{
    const struct thread *self = thread;
    struct quiet saved;
    counted_axis_end_turn(counting_thread(self));
    quiet_begin(&saved);
    side_stack_call(self->stacks, (uintptr_t)counting_thread(self)->meter, group, 0, meter_switch);
    quiet_end(&saved);
}

/* To the estimator, the meter's times are events that every group has. */
static bool *group_members(const struct plan *plan)
{
    const size_t count = meter_work_at(plan);
    bool *is_in_group = must_alloc(plan->group_count * count, sizeof *is_in_group);
    for (size_t g = 0; g < plan->group_count; g++)
        for (size_t e = 0; e < count; e++)
            is_in_group[g * count + e] = e >= plan->event_count ||
                                         plan_set_has(&plan->groups[g], e) ||
                                         plan_set_has(&plan->beside, e);
    return is_in_group;
}

static double *top_rates(const struct plan *plan)
{
    const double nanoseconds = 1e9 * clock_seconds_per_tick();
    double *rates = must_alloc(meter_width(plan), sizeof *rates);
    for (size_t e = 0; e < plan->event_count; e++)
        rates[e] = nanoseconds * (plan->events[e].code.is_clock   ? TOP_CLOCK_RATE
                                  : plan->events[e].code.software ? TOP_SOFTWARE_RATE
                                                                  : TOP_HARDWARE_RATE);
    for (size_t i = plan->event_count; i < meter_work_at(plan); i++)
        rates[i] = nanoseconds * TOP_CLOCK_RATE;
    if (plan->group_count > 1)
        rates[meter_work_at(plan)] = plan->groups[0].anchor == NO_INDEX
                                         ? 1
                                         : METER_ANCHOR_SCALE * nanoseconds * TOP_HARDWARE_RATE;
    return rates;
}

/* The hot path's file holds the state, so that this one can call it and not the other way round. */
static void share_rooms(void)
{
    counting.per_region = source.per_region;
    counting.per_lane = source.per_lane;
    counting.per_thread = source.per_thread;
}

static bool start(const struct settings *settings)
{
    const struct plan *plan = counting.plan = settings->plan;
    source.scratch_per_path = counted_rows_start();
    source.axis = counted_axis_start();
    counters_are_on = plan->group_count || plan->beside.count;
    if (!counters_are_on)
        return true;
    budget = settings->budget;
    footprint = must_alloc(meter_width(plan), sizeof *footprint);
    counting.is_exact = settings->is_exact;
    counting.scheme = (struct scheme){.event_count = meter_work_at(plan),
                                      .width = meter_width(plan),
                                      .group_count = plan->group_count,
                                      .is_in_group = group_members(plan),
                                      .footprint = footprint,
                                      .top_rate = top_rates(plan),
                                      .budget = budget,
                                      .spent_elsewhere = &background_share,
                                      .reads_all = settings->is_exact,
                                      .now = now,
                                      .read = read_meter,
                                      .use_group = use_group,
                                      .allocate = arena_alloc};
    source.per_region.size = sizeof(struct counting_cell) + ledger_size(&counting.scheme);
    source.per_lane.size = account_size(&counting.scheme);
    source.per_thread.size = sizeof(struct counting_thread) + meter_size(plan) +
                             reader_size(&counting.scheme) + plan->group_count * sizeof(uint64_t);
    return true;
}

/* Finds the least that a read counts of itself, and returns the least that it costs. */
static int64_t calibrate_group(struct thread *self, uint64_t *counted)
{
    const struct plan *plan = counting.plan;
    const struct meter *meter = counting_thread(self)->meter;
    int64_t cheapest = INT64_MAX;
    read_meter(self, NULL, 0);
    for (int32_t round = 0; round < CALIBRATION_READS; round++) {
        memset(counted, 0, meter_width(plan) * sizeof *counted);
        const int64_t start = clock_ticks();
        read_meter(self, counted, 0);
        const int64_t cost = clock_ticks() - start;
        cheapest = cost < cheapest ? cost : cheapest;
        for (size_t e = 0; e < plan->event_count; e++)
            if ((!plan->group_count || scheme_counts(&counting.scheme, meter->group, e)) &&
                (round == 0 || counted[e] < footprint[e]))
                footprint[e] = counted[e];
    }
    return cheapest;
}

static void calibrate(struct thread *self)
{
    struct meter *meter = counting_thread(self)->meter;
    const size_t groups = counting.plan->group_count > 1 ? counting.plan->group_count : 1,
                 first = meter->group;
    uint64_t *counted = must_alloc(meter_width(counting.plan), sizeof *counted);
    int64_t cost = 0;
    for (size_t g = 1; g <= groups; g++) {
        if (groups > 1)
            meter_switch(meter, (first + g) % groups);
        cost += calibrate_group(self, counted);
    }
    free(counted);
    counting.scheme.entry_cost = costs[CHORE_ENTRY];
    counting.scheme.read_cost = 1 + cost / (int64_t)groups;
    counting.scheme.affordable = (int64_t)(2 * (double)counting.scheme.read_cost / budget);
}

static void thread_start(struct thread *self)
{
    static _Atomic uint32_t started;
    if (!counters_are_on)
        return;
    const uint32_t number = started++;
    if (number == 0)
        share_rooms();
    struct counting_thread *thread = counting_thread(self);
    thread->work_by_group = (uint64_t *)(thread + 1);
    thread->work_before_turn = 0;
    memset(thread->work_by_group, 0, counting.plan->group_count * sizeof(uint64_t));
    thread->meter = (struct meter *)(thread->work_by_group + counting.plan->group_count);
    thread->reader = (struct reader *)((char *)thread->meter + meter_size(counting.plan));
    thread->lane = NULL;
    thread->last_wait = 0;
    /* Neighbouring ranks start on different groups. A brief thread keeps its first, so that is
     * left to chance. */
    const uint64_t seed = random_id();
    meter_open(thread->meter, counting.plan,
               number ? (size_t)(seed >> 32)
                      : (size_t)process.launch.rank * (counting.plan->group_count / 2 | 1));
    if (number == 0)
        calibrate(self);
    reader_start(thread->reader, &counting.scheme, self, thread->meter->group, seed);
    thread->is_counting = true;
}

static void thread_stop(struct thread *self)
{
    if (!counters_are_on)
        return;
    /* A worker's last entries may be unread. */
    if (PEEK(self->lane) && PEEK(self->lane)->master)
        counters_catch_up(self);
    counting_thread(self)->is_counting = false;
    counted_axis_end_thread(counting_thread(self));
    meter_close(counting_thread(self)->meter);
}

static void program_begins(void)
{
    counting.scheme.started_at = clock_ticks();
    /* What the start has counted is not the program's. */
    if (counters_are_on)
        read_meter(this_thread, NULL, 0);
}

static struct source source = {.name = "counters",
                               .start = start,
                               .thread_start = thread_start,
                               .thread_stop = thread_stop,
                               .program_begins = program_begins,
                               .amend_row = counted_rows_amend,
                               .emit_lane = counted_rows_emit_lane,
                               .emit = counted_rows_emit,
                               .read_axis = counted_axis_read};
SOURCE(source);
