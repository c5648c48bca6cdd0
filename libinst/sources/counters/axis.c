#include "sources/counters/axis.h"

#include "core/process.h"
#include "sources/counters/glance.h"
#include "sources/counters/rows.h"
#include "support/clock.h"

/* A newer read of a thread's own will do. */
enum { FRESH_MICROSECONDS = 5000 };

/* A rotated event, as of its last step. */
struct progress {
    double count, counted_work, work;
    double rate, total;
};

static struct table table = {"event_intervals", BY(INTERVAL), NULL, 0};
static struct column *columns;
/* These two have the totals, and then the work by group. */
static _Atomic uint64_t *ended;
static double *sums;
static struct progress *progress;

static bool takes_turns(void)
{
    return counting.scheme.group_count > 1;
}

const struct table *counted_axis_start(void)
{
    const struct plan *plan = counting.plan;
    columns = must_alloc(plan->event_count, sizeof *columns);
    for (size_t e = 0; e < plan->event_count; e++)
        columns[e] = (struct column){.name = plan->events[e].name,
                                     .unit = plan->events[e].code.is_clock ? "ns" : "events"};
    table.columns = columns;
    table.column_count = plan->event_count;
    ended = must_alloc(meter_width(plan) + plan->group_count, sizeof *ended);
    sums = must_alloc(meter_width(plan) + plan->group_count, sizeof *sums);
    progress = must_alloc(plan->event_count, sizeof *progress);
    for (size_t e = 0; e < plan->event_count; e++)
        progress[e].rate = NAN;
    return plan->event_count ? &table : NULL;
}

void counted_axis_end_turn(struct counting_thread *thread)
{
    const uint64_t work = thread->reader->totals[counting.scheme.event_count];
    thread->work_by_group[thread->meter->group] += work - thread->work_before_turn;
    thread->work_before_turn = work;
}

void counted_axis_end_thread(struct counting_thread *thread)
{
    const struct scheme *scheme = &counting.scheme;
    if (takes_turns())
        counted_axis_end_turn(thread);
    for (size_t i = 0; i < scheme->width; i++)
        ended[i] += thread->reader->totals[i];
    for (size_t group = 0; takes_turns() && group < scheme->group_count; group++)
        ended[scheme->width + group] += thread->work_by_group[group];
}

RACY static void add_thread(const struct thread *thread, int64_t since)
{
    const struct scheme *scheme = &counting.scheme;
    const struct counting_thread *counted = counting_thread(thread);
    struct glance glance;
    if (!glance_at(thread, since, &glance))
        return;
    for (size_t e = 0; glance.is_stale && e < counting.plan->event_count; e++)
        columns[e].doubt = "only a thread itself can read these events, so they fall where a "
                           "region begins or ends";
    for (size_t i = 0; i < scheme->width; i++)
        sums[i] += (double)(int64_t)glance.totals[i];
    for (size_t group = 0; takes_turns() && group < scheme->group_count; group++)
        sums[scheme->width + group] += (double)counted->work_by_group[group];
    if (takes_turns() && glance.reader.turn.group < scheme->group_count)
        sums[scheme->width + glance.reader.turn.group] +=
            (double)glance.totals[scheme->event_count] - (double)counted->work_before_turn;
}

static double rotated_total(size_t event)
{
    const struct scheme *scheme = &counting.scheme;
    struct progress *last = &progress[event];
    double counted_work = 0;
    for (size_t group = 0; group < scheme->group_count; group++)
        counted_work += scheme_counts(scheme, group, event) ? sums[scheme->width + group] : 0;
    if (counted_work > last->counted_work && sums[event] >= last->count) {
        last->rate = (sums[event] - last->count) / (counted_work - last->counted_work);
        last->count = sums[event];
        last->counted_work = counted_work;
    }
    if (isnan(last->rate))
        return NAN;
    last->total += last->rate * fmax(0, sums[scheme->event_count] - last->work);
    last->work = fmax(last->work, sums[scheme->event_count]);
    return rint(last->total);
}

static void doubt_missed_time(void)
{
    const struct plan *plan = counting.plan;
    for (size_t e = 0; plan->is_timed && e < plan->event_count; e++)
        if (plan->events[e].countable != COUNTABLE_NODE_WIDE &&
            sums[meter_times_at(plan, plan_set_has(&plan->beside, e)) + METER_MISSED] > 0)
            columns[e].doubt = "wrong core type: the intervals lack what ran on cores where these "
                               "events do not count";
}

static double node_total(size_t event)
{
    if (!counting.plan->events[event].code.component)
        return node_wide_count(event).count;
    return launch_leads_node(&process.launch) ? sums[event] : NAN;
}

/* Ended threads come first, so that one which ends meanwhile is late and not counted twice. */
void counted_axis_read(double *values)
{
    const struct plan *plan = counting.plan;
    const int64_t since = clock_ticks() - clock_rough_ticks(FRESH_MICROSECONDS);
    for (size_t i = 0; i < meter_width(plan) + plan->group_count; i++)
        sums[i] = (double)(int64_t)ended[i];
    for (const struct thread *thread = threads_newest(); counters_are_on && thread;
         thread = thread->next)
        add_thread(thread, since);
    doubt_missed_time();
    for (size_t e = 0; e < plan->event_count; e++)
        values[e] = plan->events[e].cause                              ? NAN
                    : plan->events[e].countable == COUNTABLE_NODE_WIDE ? node_total(e)
                    : takes_turns()                                    ? rotated_total(e)
                                                                       : sums[e];
}
