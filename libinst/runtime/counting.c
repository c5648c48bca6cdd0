#include "runtime/counting.h"

#include "counters/sysfs.h"
#include "runtime/pages.h"
#include "runtime/quiet.h"
#include "runtime/seqlock.h"
#include "runtime/stacks.h"

#include <errno.h>
#include <pthread.h>

enum {
    CALIBRATION_READS = 9,
    FREE_ENTRIES = 1000, /* per group: a thread's first entries are all read */
    SURE_ENTRIES = 8,    /* and so are a region's */
    REVIEW_EVERY = 8,
    LONGEST_PERIOD = 1 << 20,
    LONG_IN_MEANS = 4,
};

static cpu_set_t efficiency_cores;
static bool is_hybrid;

static uintptr_t read_meter(struct meter *meter, _Atomic uint64_t *totals, uint64_t ticks)
{
    const int error = errno;
    /* PAPI works some presets out in floating point. */
    const struct float_state floats = floats_hold();
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    const bool ok = meter_advance(meter, totals, ticks);
    floats_restore(floats);
    pthread_setcancelstate(cancel_state, NULL);
    errno = error;
    return ok;
}

static inline bool advance_meter(struct thread *self, _Atomic uint64_t *totals, int64_t ticks)
{
    return side_stack_call(self->stacks, (uintptr_t)self->meter, (uintptr_t)totals,
                           (uintptr_t)ticks, read_meter);
}

/* Returns the cost of a read. */
static int64_t calibrate_group(struct thread *self)
{
    int64_t cheapest = INT64_MAX;
    uint64_t *before = self->usual;
    const struct plan_set *group =
        self->meter->current ? self->meter->current->plan : &session.plan->beside;
    advance_meter(self, self->totals, 0);
    for (int32_t round = 0; round < CALIBRATION_READS; round++) {
        for (size_t e = 0; e < session.plan->event_count; e++)
            before[e] = PEEK(self->totals[e]);
        const int64_t start = clock_ticks();
        advance_meter(self, self->totals, 0);
        const int64_t cost = clock_ticks() - start;
        cheapest = cost < cheapest ? cost : cheapest;
        for (size_t e = 0; e < session.plan->event_count; e++) {
            const uint64_t counted = PEEK(self->totals[e]) - before[e];
            if (plan_set_has(group, e) || plan_set_has(&session.plan->beside, e))
                session.footprint[e] =
                    round == 0 || counted < session.footprint[e] ? counted : session.footprint[e];
            before[e] = 0;
        }
    }
    return cheapest;
}

void counting_calibrate(struct thread *self)
{
    const int64_t start = clock_ticks();
    for (int32_t i = 0; i < 63; i++)
        clock_ticks();
    /* Two clock readings, and about half as much again around them. */
    session.entry_cost = 3 * (double)(clock_ticks() - start) / 64;
    session.footprint = must_alloc(session.width, sizeof *session.footprint);
    if (!session.counts)
        return;
    const size_t groups = session.rotates ? session.plan->group_count : 1,
                 first = self->meter->group;
    int64_t cost = 0;
    for (size_t g = 1; g <= groups; g++) {
        if (session.rotates)
            meter_switch(self->meter, (first + g) % groups);
        cost += calibrate_group(self);
    }
    session.read_cost = 1 + cost / (int64_t)groups;
    session.affordable = (int64_t)(2 * (double)session.read_cost / session.budget);
    for (size_t e = 0; e < session.plan->event_count; e++)
        if (session.plan->events[e].countable == COUNTABLE_HARDWARE)
            is_hybrid = sysfs_efficiency_cores(&efficiency_cores);
}

static void flag_failure(const struct thread *self, struct cell *cell)
{
    const enum meter_state state = self->meter->state;
    POKE(cell->flags, PEEK(cell->flags) | (state == METER_NO_DESCRIPTORS ? ROW_NO_DESCRIPTORS
                                           : state == METER_CLOSED       ? ROW_CLOSED
                                                                         : ROW_UNSCHEDULED));
}

static inline bool advance(struct thread *self, struct cell *cell, _Atomic uint64_t *totals,
                           int64_t now)
{
    const bool ok = advance_meter(self, totals, now - PEEK(self->read_at));
    if (UNLIKELY(is_hybrid) && CPU_ISSET((size_t)sched_getcpu(), &efficiency_cores))
        POKE(cell->flags, PEEK(cell->flags) | ROW_WRONG_CORE);
    if (UNLIKELY(!ok)) {
        flag_failure(self, cell);
        return false;
    }
    POKE(self->read_at, now);
    BUMP(cell->reads, 1);
    PEEK(self->slot)->reads++;
    return true;
}

bool counting_read(struct thread *self, int64_t now)
{
    return advance(self, PEEK(self->current), self->totals, now);
}

void counting_drop(struct thread *self, int64_t now)
{
    advance(self, PEEK(self->current), NULL, now);
}

void counting_switch(struct thread *self, struct cell *cell, size_t group)
{
    const int64_t start = clock_ticks();
    if (!advance(self, cell, self->totals, start))
        return;
    struct quiet saved;
    quiet_begin(&saved);
    side_stack_call(self->stacks, (uintptr_t)self->meter, group, 0, meter_switch);
    quiet_end(&saved);
    const int64_t now = clock_ticks(), usual = counting_switch_cost(self);
    /* Capped, since the thread may have been off its processor. */
    const int64_t cost = now - start < 4 * usual ? now - start : 4 * usual;
    self->switch_cost = (3 * usual + cost) / 4;
    BUMP(cell->reads, (uint64_t)(cost / session.read_cost));
    PEEK(self->slot)->reads += (uint64_t)(cost / session.read_cost);
    POKE(self->read_at, now);
}

/* A rare read runs cold, and would count more of itself than the footprint allows for, so it is
 * made twice. The interval that it ends shows what the thread usually counts. */
static bool read_for_drawn_entry(struct thread *self, struct cell *cell)
{
    const int64_t before = PEEK(self->read_at), now = clock_ticks();
    for (size_t i = 0; i < session.width; i++) {
        self->usual[i] -= PEEK(self->totals[i]);
        if (meter_total_grows(session.plan, self->meter->group, i))
            self->usual_ticks[i] += (uint64_t)(now - before);
    }
    const bool ok = advance(self, cell, self->totals, now);
    for (size_t i = 0; i < session.width; i++)
        self->usual[i] += PEEK(self->totals[i]);
    return ok && advance(self, cell, self->totals, now);
}

void counting_begin_read(struct thread *self, struct cell *cell, uint32_t weight)
{
    /* Only rotation needs the time of a read. */
    const bool ok = weight > 1 ? read_for_drawn_entry(self, cell)
                               : advance(self, cell, self->totals,
                                         session.rotates ? clock_ticks() : PEEK(self->read_at));
    seqlock_write_begin(&cell->version);
    counting_keep_totals(self, cell);
    POKE(cell->weight, ok ? weight : 0);
    seqlock_write_end(&cell->version);
}

/* Sets how often the cell's next entries are read. Half the budget goes by the regions' time and
 * half evenly to those that need it; overspending, as nested regions cause, tightens both. */
__attribute__((noinline)) static void review(struct slot *slot, struct cell *cell, int64_t now)
{
    const double pair = 2 * (double)session.read_cost;
    const double allowed = session.budget * (double)(now - session.started_at) + 1;
    const double full_cost = pair * (double)PEEK(cell->calls),
                 own = session.budget * (double)PEEK(cell->time);
    const double even = allowed / (slot->hot_cells + !cell->is_hot);
    const double free_entries =
        FREE_ENTRIES * (session.rotates ? (double)session.plan->group_count : 1);
    double period = 1;
    if (pair * ((double)slot->entries - free_entries) > allowed &&
        PEEK(cell->calls) > SURE_ENTRIES && full_cost > own && full_cost > even / 4) {
        const double spent = (pair / 2 * (double)slot->reads - pair * free_entries) / allowed;
        /* A drawn entry takes three reads, and colder ones than the calibration's. */
        period = 1 + 2.5 * full_cost / ((own + even) / 2) * (spent > 1 ? spent * spent : 1);
        slot->hot_cells += !cell->is_hot;
        cell->is_hot = true;
        const int64_t unusual = (int64_t)(LONG_IN_MEANS * cell_mean_ticks(cell));
        cell->long_after = unusual > session.affordable ? unusual : session.affordable;
    }
    cell->period = period < LONGEST_PERIOD ? (uint32_t)period : LONGEST_PERIOD;
    cell->chance = UINT32_MAX / cell->period;
}

static inline uint64_t entry_count(const struct thread *self, const struct cell *cell, size_t i)
{
    const int64_t counted =
        (int64_t)(PEEK(self->totals[i]) - PEEK(cell->values[i]) - session.footprint[i]);
    return counted > 0 ? (uint64_t)counted : 0;
}

__attribute__((noinline)) static void add_to_subset(const struct thread *self, struct cell *cell,
                                                    double weight)
{
    if (!PEEK(cell->subset))
        cell->subset =
            arena_alloc(sizeof(struct subset) + session.width * sizeof(struct subset_sums));
    struct subset *subset = PEEK(cell->subset);
    if (!subset)
        return;
    const double spread = weight * (weight - 1);
    BUMP(subset->entries, 1);
    BUMP(subset->weight, weight);
    BUMP(subset->spread, spread);
    for (size_t i = 0; i < session.width; i++) {
        const double count = (double)entry_count(self, cell, i);
        BUMP(subset->sums[i].weighted, weight * count);
        BUMP(subset->sums[i].cross, spread * count);
        BUMP(subset->sums[i].square, spread * count * count);
    }
}

/* What the thread will have counted in the `before` ticks that lay between the last read and an
 * entry of `lasted` ticks. */
static double foreign_count(const struct thread *self, const struct cell *cell, size_t i,
                            double before, double lasted)
{
    if (before <= 0 || !meter_total_grows(session.plan, cell->group, i))
        return 0;
    const double counted = (double)entry_count(self, cell, i);
    const double rate = self->usual_ticks[i] ? (double)self->usual[i] / (double)self->usual_ticks[i]
                                             : counted / (before + lasted);
    return rate * before < counted ? rate * before : counted;
}

/* Every long entry is accounted for, so each stands for itself alone. One that had no read of its
 * own gets the interval since the last, less what the thread usually counts. */
__attribute__((noinline)) static void add_to_outliers(const struct thread *self, struct cell *cell,
                                                      int64_t now)
{
    if (!PEEK(cell->outliers))
        cell->outliers =
            arena_alloc(sizeof(struct outliers) + session.width * sizeof(struct outlier_sums));
    struct outliers *outliers = PEEK(cell->outliers);
    if (!outliers) {
        BUMP(cell->uncertain, 1);
        return;
    }
    const double before = (double)(cell->entered_at - PEEK(cell->values_read_at));
    const double lasted = (double)(now - cell->entered_at);
    double work = 0, foreign_work = 0;
    for (size_t i = session.plan->event_count; i < session.width; i++) {
        work += (double)entry_count(self, cell, i);
        foreign_work += foreign_count(self, cell, i, before, lasted);
    }
    /* One group's few outliers would set its ratios, so one that is mostly others' work, as after
     * the thread was off its processor, gives only its size. */
    const bool is_vague = 2 * foreign_work > work;
    BUMP(outliers->vague_work, is_vague ? work - foreign_work : 0);
    for (size_t i = 0; !is_vague && i < session.width; i++) {
        const double foreign = foreign_count(self, cell, i, before, lasted);
        BUMP(outliers->sums[i].count, (double)entry_count(self, cell, i) - foreign);
        BUMP(outliers->sums[i].variance, foreign * foreign);
    }
    BUMP(outliers->entries, 1);
    POKE(cell->flags, PEEK(cell->flags) | ROW_SUBSET);
}

void counting_end_read(struct thread *self, struct cell *cell, int64_t now)
{
    struct slot *slot = PEEK(self->slot);
    const uint32_t weight = PEEK(cell->weight);
    const bool ok = advance(self, cell, self->totals, now);
    const struct float_state floats = floats_hold();
    seqlock_write_begin(&cell->version);
    if (UNLIKELY(!ok)) {
        BUMP(cell->uncertain, 1);
    } else if (LIKELY(weight == 1)) {
        for (size_t i = 0, width = session.width; i < width; i++)
            BUMP(cell->values[width + i], entry_count(self, cell, i));
        BUMP(cell->certain, 1);
    } else if (now - cell->entered_at > cell->long_after) {
        add_to_outliers(self, cell, now);
    } else {
        add_to_subset(self, cell, weight);
        BUMP(cell->uncertain, 1);
    }
    POKE(cell->weight, 0);
    seqlock_write_end(&cell->version);
    if (weight > 1 ||
        (weight && !session.exact && (cell->period > 1 || PEEK(cell->calls) % REVIEW_EVERY == 1)))
        review(slot, cell, now);
    floats_restore(floats);
}
