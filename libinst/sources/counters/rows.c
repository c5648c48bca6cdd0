#include "sources/counters/rows.h"

#include "core/probes.h"
#include "core/process.h"
#include "counters/components.h"
#include "counters/node_counter.h"
#include "estimator/totals.h"
#include "sources/counters/glance.h"

#include <string.h>

/* What a path's children add up to, and then the path itself. */
struct path_sums {
    uint32_t flags;
    double time;
    struct event_sums {
        double count, error;
        double known_time, covered_time; /* of the parts that have a count; times their coverage */
    } events[];
};

static struct node_counter **node_counters; /* by event */

static size_t sums_size(void)
{
    return sizeof(struct path_sums) + counting.plan->event_count * sizeof(struct event_sums);
}

size_t counted_rows_start(void)
{
    const struct plan *plan = counting.plan;
    node_counters = must_alloc(plan->event_count, sizeof(struct node_counter *));
    for (size_t i = 0; i < plan->event_count && launch_leads_node(&process.launch); i++)
        if (plan->events[i].countable == COUNTABLE_NODE_WIDE && !plan->events[i].code.component)
            node_counters[i] = node_counter_open(plan->events[i].respelled, &plan->events[i].code);
    return sums_size();
}

void counted_rows_amend(const struct lane *lane, const struct cell *cell, int64_t now,
                        struct row *row)
{
    (void)lane, (void)now;
    for (; counters_are_on && cell; cell = cell->annex)
        row->overhead += (double)ledger_reads(ledger_of(cell)) * (double)counting.scheme.read_cost;
}

/* Parts of one thread share their turns and their audit, so errors add up in full. */
static void add_part(struct path_sums *sums, size_t event, struct event_sums part)
{
    sums->events[event].count += part.count;
    sums->events[event].error += part.error;
    sums->events[event].known_time += part.known_time;
    sums->events[event].covered_time += part.covered_time;
}

/* One lane at one moment. */
struct view {
    const struct lane *lane;
    const struct reader *owner; /* or NULL */
    int64_t now;
};

/* Time on another kind of core is taken to be like the rest, and may be wholly unlike it:
 *     total = count (counted + missed) / counted,    variance += (total - count)^2.
 * Returns whether there was any. */
static bool make_up_missed_time(struct estimate *estimates)
{
    const struct plan *plan = counting.plan;
    bool has_missed = false;
    for (size_t e = 0; plan->is_timed && e < plan->event_count; e++) {
        const struct estimate *times =
                                  &estimates[meter_times_at(plan, plan_set_has(&plan->beside, e))],
                              seen = estimates[e];
        const double counted = times[METER_COUNTED].count, missed = times[METER_MISSED].count;
        if (!(missed > 0))
            continue;
        const double scale = counted > 0 ? 1 + missed / counted : NAN;
        estimates[e] = (struct estimate){
            seen.count * scale, seen.variance * square(scale) + square(seen.count * (scale - 1)),
            seen.coverage / scale};
        has_missed = true;
    }
    return has_missed;
}

static void add_cell(struct path_sums *sums, const struct view *view, const struct cell *cell)
{
    struct estimate estimates[MAX_EVENTS + METER_TIMES];
    const double time = (double)stopwatch_read(PEEK(cell->time), view->now) + 1;
    if (ledger_totals(&counting.scheme, ledger_of(cell), PEEK(cell->shortcuts),
                      account_of(view->lane), view->owner, view->now, estimates))
        sums->flags |= ROW_SUBSET;
    if (make_up_missed_time(estimates))
        sums->flags |= ROW_WRONG_CORE;
    sums->flags |= PEEK(counting_cell(cell)->flags);
    sums->time += time;
    for (size_t e = 0; e < counting.plan->event_count; e++)
        if (!isnan(estimates[e].count))
            add_part(sums, e,
                     (struct event_sums){estimates[e].count, sqrt(estimates[e].variance), time,
                                         time * estimates[e].coverage});
}

/* The thread's own reads of a region are better than the sum of its children. */
static void take_cell(struct path_sums *sums, const struct view *view, const struct cell *cell)
{
    const uint32_t inherited = sums->flags & ROW_WRONG_CORE;
    memset(sums, 0, sums_size());
    sums->flags = inherited;
    for (; cell; cell = cell->annex)
        add_cell(sums, view, cell);
}

/* A part with no count is taken to be like the rest, and may be wholly unlike it. */
static struct count_record count_of(const struct path_sums *sums, size_t event)
{
    const struct event_sums *known = &sums->events[event];
    if (known->known_time <= 0)
        return (struct count_record){NAN, 0, 0};
    const double made_up = known->count * (sums->time / known->known_time - 1);
    const float coverage = (float)(known->covered_time / sums->time);
    return (struct count_record){rint(known->count + made_up), coverage > 0.999999F ? 1 : coverage,
                                 (float)hypot(known->error, made_up)};
}

struct count_record node_wide_count(size_t event)
{
    double count, coverage;
    if (!node_counters[event] || !node_counter_read(node_counters[event], &count, &coverage))
        return (struct count_record){NAN, 0, 0};
    return (struct count_record){counting.plan->events[event].code.scale == 1 ? rint(count) : count,
                                 (float)coverage, coverage < 1 ? NAN : 0};
}

static void put_counts(const struct snapshot *snapshot, const struct lane *lane, uint32_t path,
                       const struct path_sums *sums)
{
    struct {
        struct counts_record head;
        struct count_record counts[MAX_EVENTS];
    } record;
    size_t count = 0;
    record.head = (struct counts_record){snapshot->threads[lane->index], path, sums->flags, 0};
    for (size_t e = 0; e < counting.plan->event_count; e++) {
        const struct planned_event *event = &counting.plan->events[e];
        if (event->cause)
            continue;
        if (event->countable != COUNTABLE_NODE_WIDE)
            record.counts[count++] = count_of(sums, e);
        else if (lane->index || path || !launch_leads_node(&process.launch))
            record.counts[count++] = (struct count_record){NAN, 0, 0};
        else
            record.counts[count++] = event->code.component ? count_of(sums, e) : node_wide_count(e);
    }
    if (count)
        journal_put(snapshot->writer, ITEM_COUNTS, &record,
                    sizeof record.head + count * sizeof *record.counts, NULL);
}

static struct path_sums *sums_at(const struct snapshot *snapshot, uint32_t path)
{
    return (struct path_sums *)((char *)snapshot->scratch + path * sums_size());
}

void counted_rows_emit_lane(const struct snapshot *snapshot, const struct lane *lane,
                            const struct row *rows)
{
    const struct thread *owner = lane->owner;
    struct glance glance;
    const bool has_owner = counters_are_on && owner && PEEK(owner->lane) == lane &&
                           glance_at(owner, snapshot->now, &glance);
    const struct view view = {lane, has_owner ? &glance.reader : NULL, snapshot->now};
    const bool is_glanced_at = has_owner && owner != this_thread && lane->index == 0 &&
                               counting.plan->beside.backend == &component_backend;
    memset(snapshot->scratch, 0, snapshot->path_count * sums_size());
    for (uint32_t path = snapshot->path_count; path-- > 0;) {
        struct path_sums *sums = sums_at(snapshot, path);
        const struct cell *cell = lane_cell(lane, path);
        if (!rows[path].exists)
            continue;
        if (counters_are_on && cell_has_entries(cell))
            take_cell(sums, &view, cell);
        if (is_glanced_at && cell && cell_is_open(cell))
            sums->flags |= ROW_COMPONENTS_BEHIND;
        put_counts(snapshot, lane, path, sums);
        if (path == 0)
            break;
        struct path_sums *parent = sums_at(snapshot, path_at(path)->record.parent);
        parent->flags |= sums->flags;
        parent->time += sums->time;
        for (size_t e = 0; e < counting.plan->event_count; e++)
            add_part(parent, e, sums->events[e]);
    }
}

/* A constant 0 is doubted for SCOPE_THREAD, and a component may take a misspelled name for one. */
static enum event_scope scope_of(const struct event_code *code)
{
    return code->node_wide                                          ? SCOPE_NODE
           : code->software || (code->off_core && !code->component) ? SCOPE_SOFTWARE
                                                                    : SCOPE_THREAD;
}

void counted_rows_emit(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < counting.plan->event_count; i++) {
        const struct planned_event *event = &counting.plan->events[i];
        const struct event_code *code = &event->code;
        const struct event_record record = {.scope = scope_of(code)};
        const char *unit = code->is_clock ? "ns" : code->unit[0] ? code->unit : "events";
        journal_put(snapshot->writer, ITEM_EVENT, &record, sizeof record,
                    (const char *[]){event->name, unit, event->cause, NULL});
    }
}
