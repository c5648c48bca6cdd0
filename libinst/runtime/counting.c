#include "runtime/counting.h"

#include "counters/sysfs.h"
#include "runtime/quiet.h"

#include <errno.h>

enum {
    CALIBRATION_READS = 9,
    FREE_ENTRIES = 1000, /* a thread's first entries are all read */
    SURE_ENTRIES = 8,    /* and so are a region's */
    REVIEW_EVERY = 8,
    LONGEST_PERIOD = 1 << 20,
    SWITCH_COST_IN_READS = 8,
};

static cpu_set_t efficiency_cores;
static bool is_hybrid;

static void calibrate_group(struct thread *self, int64_t *cheapest)
{
    uint64_t *before = self->usual;
    const struct plan_set *group =
        self->meter->current ? self->meter->current->plan : &session.plan->beside;
    meter_advance(self->meter, self->totals, 0);
    for (int32_t round = 0; round < CALIBRATION_READS; round++) {
        for (size_t e = 0; e < session.plan->event_count; e++)
            before[e] = PEEK(self->totals[e]);
        const int64_t start = clock_ticks();
        meter_advance(self->meter, self->totals, 0);
        const int64_t cost = clock_ticks() - start;
        *cheapest = cost < *cheapest ? cost : *cheapest;
        for (size_t e = 0; e < session.plan->event_count; e++) {
            const uint64_t counted = PEEK(self->totals[e]) - before[e];
            if (plan_set_has(group, e) || plan_set_has(&session.plan->beside, e))
                session.footprint[e] =
                    round == 0 || counted < session.footprint[e] ? counted : session.footprint[e];
            before[e] = 0;
        }
    }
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
    int64_t cheapest = INT64_MAX;
    const size_t groups = session.plan->group_count, first = self->meter->group;
    for (size_t g = 1; g <= groups || g == 1; g++) {
        if (groups > 1)
            meter_switch(self->meter, (first + g) % groups);
        calibrate_group(self, &cheapest);
    }
    session.read_cost = cheapest > 0 ? cheapest : 1;
    session.affordable = (int64_t)(2 * (double)session.read_cost / session.budget);
    for (size_t e = 0; e < session.plan->event_count; e++)
        if (session.plan->events[e].countable == COUNTABLE_HARDWARE)
            is_hybrid = sysfs_efficiency_cores(&efficiency_cores);
}

/* A snapshot that sees an odd or changed version reads the cell again. */
static void version_step(struct slot *slot)
{
    atomic_store_explicit(&slot->version, PEEK(slot->version) + 1, memory_order_release);
}

static void flag_failure(const struct thread *self, struct cell *cell)
{
    POKE(cell->flags,
         PEEK(cell->flags) |
             (self->meter->state == METER_NO_DESCRIPTORS ? ROW_NO_DESCRIPTORS : ROW_UNSCHEDULED));
}

static inline bool advance(struct thread *self, struct cell *cell, _Atomic uint64_t *totals,
                           int64_t now)
{
    const int error = errno;
    const bool ok = meter_advance(self->meter, totals, (uint64_t)(now - PEEK(self->read_at)));
    if (UNLIKELY(is_hybrid) && CPU_ISSET((size_t)sched_getcpu(), &efficiency_cores))
        POKE(cell->flags, PEEK(cell->flags) | ROW_WRONG_CORE);
    errno = error;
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

static double mean_ticks(const struct cell *cell)
{
    const uint64_t calls = PEEK(cell->calls);
    return calls ? (double)PEEK(cell->time) / (double)calls : 0;
}

static size_t least_used_group(struct thread *self, const struct cell *cell)
{
    const size_t groups = session.plan->group_count, start = thread_random(self) % groups;
    size_t least = start;
    for (size_t i = 1; i < groups; i++)
        if (cell->turns[(start + i) % groups] < cell->turns[least])
            least = (start + i) % groups;
    return least;
}

/* Each region deals its entries evenly to the groups, in random order. A turn is a run of entries
 * that short periods divide, so that a program's alternating phases cancel within it. */
static void rotate(struct thread *self, struct cell *cell, int64_t now)
{
    const size_t least = least_used_group(self, cell);
    const uint32_t behind = cell->turns[least], ahead = cell->turns[self->meter->group];
    const double mean = mean_ticks(cell), turn = SWITCH_COST_IN_READS * (double)session.affordable;
    const uint32_t run = behind >= 24 ? 12 : behind == 0 && mean > 8 * turn ? 1 : 2;
    /* Turns are whole iterations only while one region does the switching, so others wait longer.
     */
    const uint32_t patience = !self->switched_by || self->switched_by == cell ? 0 : 2;
    if (ahead > behind + patience * run && ahead % run == 0 &&
        (double)(now - self->switched_at) + mean >= (1 + patience) * (behind ? turn : turn / 8)) {
        self->switched_by = cell;
        struct quiet saved;
        quiet_begin(&saved);
        meter_switch(self->meter, least);
        quiet_end(&saved);
        BUMP(cell->reads, SWITCH_COST_IN_READS);
        self->read_at = self->switched_at = clock_ticks();
    }
    cell->turns[self->meter->group]++;
}

void counting_begin_read(struct thread *self, struct cell *cell, uint32_t weight)
{
    struct slot *slot = PEEK(self->slot);
    const bool rotates = session.plan->group_count > 1;
    const int64_t before = PEEK(self->read_at),
                  now = rotates || weight > 1 ? clock_ticks() : before;
    const bool is_usual = weight > 1 && !counting_is_stale(self, now);
    version_step(slot);
    for (size_t i = 0; is_usual && i < session.width; i++)
        self->usual[i] -= PEEK(self->totals[i]);
    /* A rare read runs cold, and would count more of itself than the footprint allows for. */
    const bool ok = (weight == 1 || advance(self, cell, self->totals, now)) &&
                    advance(self, cell, self->totals, now);
    for (size_t i = 0; is_usual && i < session.width; i++)
        self->usual[i] += PEEK(self->totals[i]);
    self->usual_ticks += is_usual ? now - before : 0;
    if (ok && rotates)
        rotate(self, cell, now);
    counting_keep_totals(self, cell);
    POKE(cell->weight, ok ? weight : 0);
    version_step(slot);
}

/* Sets how often the cell's next entries are read. Half the budget goes by the regions' time and
 * half evenly to those that need it; overspending, as nested regions cause, tightens both. */
static void review(struct slot *slot, struct cell *cell, int64_t now)
{
    const double pair = 2 * (double)session.read_cost;
    const double allowed = session.budget * (double)(now - session.started_at) + 1;
    const double full_cost = pair * (double)PEEK(cell->calls),
                 own = session.budget * (double)PEEK(cell->time);
    const double even = allowed / (slot->hot_cells + !cell->is_hot);
    double period = 1;
    if (pair * ((double)slot->entries - FREE_ENTRIES) > allowed &&
        PEEK(cell->calls) > SURE_ENTRIES && full_cost > own && full_cost > even / 4) {
        const double spent = (pair / 2 * (double)slot->reads - pair * FREE_ENTRIES) / allowed;
        /* A drawn entry takes three reads, and colder ones than the calibration's. */
        period = 1 + 2.5 * full_cost / ((own + even) / 2) * (spent > 1 ? spent * spent : 1);
        slot->hot_cells += !cell->is_hot;
        cell->is_hot = true;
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

static void add_to_subset(const struct thread *self, struct cell *cell, double weight)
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

void counting_end_read(struct thread *self, struct cell *cell, int64_t now)
{
    struct slot *slot = PEEK(self->slot);
    const uint32_t weight = PEEK(cell->weight);
    version_step(slot);
    if (UNLIKELY(!advance(self, cell, self->totals, now))) {
        BUMP(cell->uncertain, 1);
    } else if (LIKELY(weight == 1) || now - cell->entered_at > session.affordable) {
        /* Every long entry is accounted for, so one that chance picked stands for itself alone. */
        for (size_t i = 0, width = session.width; i < width; i++)
            BUMP(cell->values[width + i], entry_count(self, cell, i));
        BUMP(cell->certain, 1);
    } else {
        add_to_subset(self, cell, weight);
        BUMP(cell->uncertain, 1);
    }
    POKE(cell->weight, 0);
    version_step(slot);
    if (!session.exact && (weight > 1 || cell->period > 1 || PEEK(cell->calls) % REVIEW_EVERY == 1))
        review(slot, cell, now);
}

/* The entry had no read of its own, so the interval since the last one is counted, less what the
 * thread usually counts in the time before the entry began. */
void counting_end_long(struct thread *self, struct cell *cell, int64_t now)
{
    struct slot *slot = PEEK(self->slot);
    if (self->meter->state == METER_COUNTING && !PEEK(cell->doubt))
        cell->doubt = arena_alloc(session.width * sizeof(double));
    _Atomic double *doubt = PEEK(cell->doubt);
    version_step(slot);
    if (advance(self, cell, self->totals, now) && doubt) {
        const double before = (double)(cell->entered_at - PEEK(cell->values_read_at));
        for (size_t i = 0; i < session.width; i++) {
            const double counted = (double)entry_count(self, cell, i);
            const double rate = self->usual_ticks > 0
                                    ? (double)self->usual[i] / (double)self->usual_ticks
                                    : counted / (before + (double)(now - cell->entered_at));
            const double foreign = rate * before < counted ? rate * before : counted;
            BUMP(cell->values[session.width + i],
                 (uint64_t)(counted - (foreign > 0 ? foreign : 0)));
            BUMP(doubt[i], foreign * foreign);
        }
        BUMP(cell->certain, 1);
        POKE(cell->flags, PEEK(cell->flags) | ROW_SUBSET);
    } else {
        BUMP(cell->uncertain, 1);
    }
    version_step(slot);
}
