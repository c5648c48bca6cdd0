#include "counters/meter.h"

#include "counters/allowance.h"
#include "counters/kernel.h"
#include "support/shared.h"

#include <errno.h>
#include <string.h>

/* A count that moves by 2^32 between two reads is checked: for cycles, once a second at most. So
 * is any after 2^40 ticks, in which it may have gone all the way round. */
enum { LEAP_BITS = 32, LONG_TICKS_BITS = 40 };

size_t meter_width(const struct plan *plan)
{
    return meter_work_at(plan) + (plan->group_count > 1);
}

size_t meter_size(const struct plan *plan)
{
    return sizeof(struct meter) + plan->group_count * sizeof(struct meter_set);
}

static void set_stop(struct meter_set *set)
{
    if (set->running)
        set->plan->backend->stop(&set->handles);
    set->running = false;
}

static void set_close(struct meter_set *set)
{
    set_stop(set);
    if (set->open) {
        set->plan->backend->close(&set->handles);
        allowance_return(set->plan->descriptors);
    }
    set->open = false;
}

static enum meter_state failure(void)
{
    return errno == EMFILE || errno == ENFILE ? METER_NO_DESCRIPTORS
           : errno == EBADF                   ? METER_CLOSED
                                              : METER_UNSCHEDULED;
}

/* Not 0 if the step is a leap, either way. */
static inline uint64_t leap_in(uint64_t step)
{
    return (step + (UINT64_C(1) << LEAP_BITS)) >> (LEAP_BITS + 1);
}

/* Finds how far the last read fell short, and amends the totals by the change in that. */
__attribute__((noinline)) static bool set_check(struct meter_set *set, uint64_t *totals)
{
    const struct plan_set *plan = set->plan;
    long long whole[MAX_SET_EVENTS];
    if (!plan->backend->read_whole(&set->handles, whole))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        const uint64_t ahead = (uint64_t)whole[i] - (uint64_t)set->last[i],
                       shortfall = leap_in(ahead) ? ahead : 0;
        if (totals)
            totals[plan->events[i]] += shortfall - set->shortfall[i];
        set->shortfall[i] = shortfall;
    }
    return true;
}

RACY static inline uint64_t set_count(const struct meter_set *set, size_t position)
{
    return (uint64_t)set->last[position] + set->shortfall[position];
}

static inline bool set_advance(struct meter_set *set, uint64_t *totals, uint64_t ticks)
{
    const struct plan_set *plan = set->plan;
    long long now[MAX_SET_EVENTS];
    uint64_t leaps = ticks >> LONG_TICKS_BITS;
    if (UNLIKELY(!plan->backend->read(&set->handles, now)))
        return false;
    for (size_t i = 0; i < plan->count; i++) {
        /* A preset that is a difference of events can step back; the wrap-around undoes itself. */
        const uint64_t step = (uint64_t)now[i] - (uint64_t)set->last[i];
        if (totals)
            totals[plan->events[i]] += step;
        leaps |= leap_in(step);
        set->last[i] = now[i];
    }
    return LIKELY(!leaps) || !plan->backend->read_whole || set_check(set, totals);
}

static enum meter_state set_start(struct meter_set *set)
{
    const struct plan_set *plan = set->plan;
    errno = 0;
    if (!set->open) {
        if (!allowance_take(plan->descriptors))
            return METER_NO_DESCRIPTORS;
        set->open = plan->backend->open(&set->handles, plan->codes, plan->count);
        if (!set->open) {
            allowance_return(plan->descriptors);
            return failure();
        }
    }
    set->running = plan->backend->start(&set->handles);
    bool was_short = false;
    for (size_t i = 0; i < plan->count; i++)
        was_short |= set->shortfall[i] != 0;
    if (!set->running || !set_advance(set, NULL, was_short ? UINT64_MAX : 0))
        return failure();
    set->last_times = set->handles.times;
    return METER_COUNTING;
}

static struct meter_set *direct_set(struct meter *meter)
{
    const struct plan *plan = meter->plan;
    struct meter_set *set = plan->group_count ? meter->current : &meter->beside;
    if (meter->state != METER_COUNTING || plan->is_timed ||
        plan->group_count + (plan->beside.count > 0) != 1 || set->handles.leader < 0)
        return NULL;
    for (size_t i = 0; i < set->plan->count; i++)
        if (!set->plan->codes[i]->software)
            return NULL;
    return set;
}

void meter_open(struct meter *meter, const struct plan *plan, size_t first_group)
{
    memset(meter, 0, meter_size(plan));
    meter->plan = plan;
    meter->beside.plan = &plan->beside;
    for (size_t g = 0; g < plan->group_count; g++)
        meter->groups[g].plan = &plan->groups[g];
    if (plan->beside.count)
        meter->state = set_start(&meter->beside);
    if (plan->group_count)
        meter_switch(meter, first_group % plan->group_count);
    meter->direct = direct_set(meter);
}

void meter_switch(struct meter *meter, size_t group)
{
    if (meter->state != METER_COUNTING)
        return;
    if (meter->current)
        set_stop(meter->current);
    if (allowance_is_scarce())
        for (size_t g = 0; g < meter->plan->group_count; g++)
            if (g != group)
                set_close(&meter->groups[g]);
    meter->group = group;
    meter->current = &meter->groups[group];
    meter->state = set_start(meter->current);
}

RACY static void add_times(const struct meter *meter, const struct meter_set *set,
                           struct group_times now, uint64_t *totals)
{
    uint64_t *times = totals + meter_times_at(meter->plan, set == &meter->beside);
    times[METER_COUNTED] += now.counted - set->last_times.counted;
    times[METER_MISSED] += now.missed - set->last_times.missed;
}

static void advance_times(const struct meter *meter, struct meter_set *set, uint64_t *totals)
{
    if (!set)
        return;
    if (totals)
        add_times(meter, set, set->handles.times, totals);
    set->last_times = set->handles.times;
}

bool meter_advance(struct meter *meter, uint64_t *totals, uint64_t ticks)
{
    struct meter_set *set = meter->current;
    if (UNLIKELY(meter->state != METER_COUNTING))
        return false;
    const bool anchored = set && set->plan->anchor != NO_INDEX;
    const uint64_t anchor_before = anchored ? set_count(set, set->plan->anchor) : 0;
    errno = 0;
    if (UNLIKELY((set && !set_advance(set, totals, ticks)) ||
                 (meter->beside.running && !set_advance(&meter->beside, totals, ticks)))) {
        meter->state = failure();
        meter->direct = NULL;
        return false;
    }
    if (UNLIKELY(meter->plan->is_timed)) {
        advance_times(meter, set, totals);
        advance_times(meter, &meter->beside, totals);
    }
    if (meter->plan->group_count > 1 && totals)
        totals[meter_work_at(meter->plan)] +=
            1 + (anchored ? (set_count(set, set->plan->anchor) - anchor_before) * METER_ANCHOR_SCALE
                          : ticks);
    return true;
}

RACY static bool set_peek(const struct meter *meter, const struct meter_set *set, uint64_t *totals,
                          uint64_t *work)
{
    const struct plan_set *plan = set->plan;
    long long now[MAX_SET_EVENTS];
    struct group_times times = {0};
    if (!plan || !set->running)
        return false;
    memcpy(now, set->last, sizeof now);
    if (set->handles.leader >= 0 ? !kernel_read_group(set->handles.leader, plan->count, now, &times)
                                 : !plan->backend->peek || !plan->backend->peek(&set->handles, now))
        return false;
    if (meter->plan->is_timed)
        add_times(meter, set, times, totals);
    for (size_t i = 0; i < plan->count; i++) {
        const uint64_t more =
            (uint64_t)now[i] > set_count(set, i) ? (uint64_t)now[i] - set_count(set, i) : 0;
        totals[plan->events[i]] += more;
        if (work && i == plan->anchor)
            *work = more * METER_ANCHOR_SCALE;
    }
    return true;
}

RACY bool meter_peek(const struct meter *meter, uint64_t *totals, uint64_t ticks)
{
    const struct plan *plan = meter->plan;
    const struct meter_set *set = meter->current;
    if (!plan || meter->state != METER_COUNTING || (set && !set_peek(meter, set, totals, &ticks)) ||
        (plan->beside.count && !set_peek(meter, &meter->beside, totals, NULL)))
        return false;
    if (plan->group_count > 1)
        totals[meter_work_at(plan)] += 1 + ticks;
    return true;
}

void meter_close(struct meter *meter)
{
    meter->direct = NULL;
    set_close(&meter->beside);
    for (size_t g = 0; g < meter->plan->group_count; g++)
        set_close(&meter->groups[g]);
    for (size_t g = 0; g < meter->plan->group_count; g++)
        meter->plan->groups[g].backend->forget_thread();
}
