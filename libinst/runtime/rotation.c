#include "runtime/rotation.h"

#include "runtime/counting.h"

#include <math.h>

enum {
    PAIR = 2,
    DOZEN = 12,      /* whole cycles of a program with 2, 3, 4, 6 or 12 phases */
    LONG_CYCLE = 60, /* and with 5, 10 or 20, where there is time to wait for a place in it */
    PATIENCE = 4,    /* in the pacer's own turns, before another region takes its place */
    FIRST_ROUND = 8  /* times shorter, so that a brief region still meets every group */
};

/* Changing groups gets a third of the budget. */
static double shortest_turn(const struct thread *self)
{
    return 3 * (double)counting_switch_cost(self) / session.budget;
}

static double stride_of(const struct cell *cell, int64_t now)
{
    const uint64_t calls = PEEK(cell->calls);
    return calls ? (double)(now - cell->first_entered_at) / (double)calls : 0;
}

static bool lacks_a_group(const struct cell *cell)
{
    return cell->groups_met < session.plan->group_count;
}

/* A turn is a multiple of this many of the pacer's entries. Long ones go singly at first, so that
 * few of them meet every group. */
static uint32_t run_length(const struct thread *self, const struct cell *cell, int64_t now)
{
    const uint64_t calls = PEEK(cell->calls), groups = session.plan->group_count;
    if (calls < PAIR * groups && !cell->has_held_turns &&
        cell_mean_ticks(cell) > shortest_turn(self))
        return 1;
    const bool dozen_is_brief = DOZEN * stride_of(cell, now) <= 2 * shortest_turn(self);
    return calls >= groups * 2 * DOZEN || (dozen_is_brief && !lacks_a_group(cell)) ? DOZEN : PAIR;
}

/* Whether whole entries sample the region better than turns within each entry would. */
static bool recurs_promptly(const struct thread *self, const struct cell *cell, int64_t now)
{
    const uint64_t calls = PEEK(cell->calls), most = 4 * session.plan->group_count;
    return calls >= PAIR &&
           stride_of(cell, now) <= shortest_turn(self) * (double)(calls < most ? calls : most);
}

static bool is_loop_around(const struct cell *cell, const struct cell *inner)
{
    if (!inner || PEEK(inner->calls) <= 2 * PEEK(cell->calls))
        return false;
    while (inner && inner != cell)
        inner = inner->outer;
    return inner != NULL;
}

/* Turns end when the clock passes a multiple of the nearest power of two, so that a node's threads
 * and ranks change groups together and hold each other up only once. */
static bool passed_a_multiple(int64_t since, int64_t now, double turn)
{
    const int32_t bits = 63 - __builtin_clzll((uint64_t)(M_SQRT2 * turn) | 1);
    return since >> bits != now >> bits;
}

static bool starts_turn(const struct thread *self, struct cell *cell, int64_t now)
{
    const struct rotation *rotation = &self->rotation;
    const struct cell *pacer = rotation->pacer;
    const bool holds_pacer = is_loop_around(cell, pacer);
    cell->has_held_turns |= holds_pacer;
    const uint32_t run = run_length(self, cell, now);
    if (PEEK(cell->calls) % run)
        return false;
    if (pacer && pacer != cell && run > 1) {
        if (holds_pacer && recurs_promptly(self, cell, now))
            return true;
        if (now < rotation->overdue_at || pacer->entered_at > cell->entered_at)
            return false;
    }
    const double turn = shortest_turn(self) / (lacks_a_group(cell) ? FIRST_ROUND : 1);
    return cell->entered_at >= rotation->began_at &&
           passed_a_multiple(rotation->began_at, now, turn);
}

/* Chance decides between groups less than half a turn apart, so that the order cannot lock onto a
 * period of the program. A group that has had one entry of a pair waits for the other. */
static size_t least_used_group(struct thread *self, const struct cell *cell, double turn_entries)
{
    size_t least = 0;
    double lowest = HUGE_VAL;
    for (size_t group = 0; group < session.plan->group_count; group++) {
        const struct dealt *dealt = &cell->dealt[group];
        const bool waits = dealt->entries == 1 && dealt->was_odd == PEEK(cell->calls) % PAIR;
        const double used = (double)dealt->entries +
                            turn_entries / 2 * (waits + (double)thread_random(self) / UINT32_MAX);
        least = used < lowest ? group : least;
        lowest = used < lowest ? used : lowest;
    }
    return least;
}

static void begin_turn(struct thread *self, const struct cell *pacer, int64_t now)
{
    const double run = recurs_promptly(self, pacer, now)
                           ? run_length(self, pacer, now) * stride_of(pacer, now)
                           : 0;
    const uint64_t calls = PEEK(pacer->calls);
    const uint64_t last_turn =
        self->rotation.pacer == pacer ? calls - self->rotation.began_with : 1;
    self->rotation = (struct rotation){
        .pacer = pacer,
        .group = least_used_group(self, pacer, (double)last_turn),
        .began_with = calls,
        .began_at = now,
        .overdue_at = now + (int64_t)(2 * shortest_turn(self) + PATIENCE * run),
    };
}

/* A region that is out of step with the pacer would miss some groups. It takes one for a single
 * entry, which leaves the pacer's turn whole. */
static bool borrows(const struct thread *self, const struct cell *cell)
{
    const uint64_t entries = cell->dealt[self->rotation.group].entries;
    return lacks_a_group(cell) && cell != self->rotation.pacer &&
           entries >= (cell->entered_at < self->rotation.began_at ? 1 : 2 * DOZEN);
}

__attribute__((noinline)) static size_t choose_group(struct thread *self, struct cell *cell)
{
    struct rotation *rotation = &self->rotation;
    const uint64_t calls = PEEK(cell->calls);
    if (calls % PAIR == 0 || calls < PAIR * session.plan->group_count) {
        const int64_t now = clock_ticks();
        if (starts_turn(self, cell, now))
            begin_turn(self, cell, now);
    }
    if (UNLIKELY(rotation->borrower) && cell_is_open(rotation->borrower))
        return self->meter->group;
    rotation->borrower = borrows(self, cell) ? cell : NULL;
    return rotation->borrower ? least_used_group(self, cell, 1) : rotation->group;
}

/* How many entries the cell has in each of the pacer's around it, if a pair can span that; else 1.
 */
static uint64_t entries_per_step(const struct thread *self, const struct cell *cell)
{
    const struct cell *pacer = self->rotation.pacer;
    const uint64_t steps = pacer && cell_is_open(pacer) ? PEEK(pacer->calls) : 0;
    const uint64_t entries = steps ? (PEEK(cell->calls) + steps / 2) / steps : 1;
    return entries > 1 && entries < 3 * (uint64_t)cell->period ? entries : 1;
}

/* On average two periods lie between pairs, counting the wait for the right place in the cycle or
 * step. The place within a step is left wholly to chance. */
static uint64_t distance_to_next_pair(struct thread *self, uint64_t period, uint64_t per_step,
                                      uint64_t cycle)
{
    const uint64_t distance = period + thread_random(self) % (2 * period);
    const uint64_t waiting = per_step == 1 ? cycle / 2 : 2 * per_step;
    return (distance > waiting ? distance - waiting : 0) + thread_random(self) % per_step;
}

/* Entries are read in pairs at uneven distances. As a rule they are neighbours, and each group
 * takes up the cycle where it left off. Within a pacer's steps they lie an odd number apart, in an
 * even step and the next. Either way every phase is seen equally often. */
static uint32_t draw_pair(struct thread *self, struct cell *cell, struct dealt *dealt)
{
    const uint64_t calls = PEEK(cell->calls);
    if (calls < cell->next_draw)
        return 0;
    const uint64_t per_step = entries_per_step(self, cell);
    const bool is_second = dealt->place % PAIR;
    /* A fold's calls go up in jumps, which could miss a place for good. */
    const uint64_t cycle = cell->is_fold ? 1 : cell->period < DOZEN / 2 ? DOZEN : LONG_CYCLE;
    if (per_step == 1 && calls % cycle != dealt->place % cycle)
        return 0;
    if (per_step > 1 && !is_second && PEEK(self->rotation.pacer->calls) % PAIR == 0) {
        cell->next_draw = calls + per_step;
        return 0;
    }
    if (is_second) {
        cell->next_draw = calls + distance_to_next_pair(self, cell->period, per_step, cycle);
    } else {
        dealt->weight = per_step > cell->period ? (uint32_t)per_step : cell->period;
        cell->next_draw = calls + (per_step % 2 ? per_step
                                   : calls % 2  ? per_step - 1
                                                : per_step + 1);
    }
    dealt->place = (dealt->place + 1) % LONG_CYCLE;
    return dealt->weight;
}

static struct dealt *deal(struct thread *self, struct cell *cell, size_t group)
{
    struct dealt *dealt = &cell->dealt[group];
    const uint64_t calls = PEEK(cell->calls);
    if (UNLIKELY(calls == 0))
        cell->first_entered_at = clock_ticks();
    if (UNLIKELY(dealt->entries == 0)) {
        cell->groups_met++;
        dealt->place = PAIR * (thread_random(self) % (LONG_CYCLE / PAIR));
    }
    dealt->was_odd = calls % PAIR;
    dealt->entries++;
    return dealt;
}

uint32_t rotation_draw(struct thread *self, struct cell *cell)
{
    const struct float_state floats = floats_hold();
    const size_t group = choose_group(self, cell);
    floats_restore(floats);
    counting_use_group(self, cell, group);
    struct dealt *dealt = deal(self, cell, cell->group);
    return dealt->entries <= PAIR || cell->period == 1 ? 1 : draw_pair(self, cell, dealt);
}

/* The waits of a region pace like the entries of a child, once it has outlasted a few turns. */
__attribute__((noinline)) static void pace_by_waits(struct thread *self)
{
    struct cell *cell = PEEK(self->current);
    if (UNLIKELY(!cell->waits) && !(cell->waits = cell_create(cell->path)))
        return;
    struct cell *waits = cell->waits;
    const int64_t now = clock_ticks();
    waits->outer = cell;
    if ((double)(now - cell->entered_at) > 2 * shortest_turn(self) &&
        starts_turn(self, waits, now)) {
        begin_turn(self, waits, now);
        counting_switch(self, cell, self->rotation.group);
    }
    deal(self, waits, self->meter->group);
    waits->entered_at = now;
    BUMP(waits->calls, 1);
}

void rotation_wait(struct thread *self)
{
    const struct float_state floats = floats_hold();
    pace_by_waits(self);
    floats_restore(floats);
}

void rotation_lead(const struct thread *self, struct team *team)
{
    if (team->group != self->meter->group)
        team->group = self->meter->group;
    if (team->overdue_at != self->rotation.overdue_at)
        team->overdue_at = self->rotation.overdue_at;
}

void rotation_follow(struct thread *self, struct cell *cell, const struct team *team,
                     uint32_t number)
{
    const size_t group = (team->group + number) % session.plan->group_count;
    if (group != self->rotation.group)
        self->rotation = (struct rotation){.group = group, .began_at = clock_ticks()};
    self->rotation.pacer = cell;
    self->rotation.overdue_at = team->overdue_at;
    counting_use_group(self, cell, group);
}
