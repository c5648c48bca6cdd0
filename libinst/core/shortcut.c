#include "core/shortcut.h"

#include "core/floats.h"
#include "estimator/estimate.h"

#include <math.h>

/* In microseconds: how much of the program's own time lies ready to be given to untimed calls. */
enum { MOST_SPARE = 1000 };
/* A flusher that is later than this many pulses is taken to be gone. */
enum { PATIENCE_PULSES = 4 };

struct pace_rules pace_rules;
static _Atomic int64_t pulse, pulsed_at;

void shortcuts_start(double budget)
{
    pace_rules = (struct pace_rules){budget, costs[CHORE_CLOCK], clock_rough_ticks(1)};
}

void shortcuts_pulse(double seconds)
{
    POKE(pulse, (int64_t)(seconds / clock_seconds_per_tick()));
    POKE(pulsed_at, clock_ticks());
    for (struct thread *thread = threads_newest(); thread; thread = thread->next)
        if (PEEK(thread->taking.shortcut) && !PEEK(thread->taking.since))
            atomic_compare_exchange_strong(&thread->taking.since, &(int64_t){0}, clock_ticks());
}

__attribute__((noinline)) static void review(struct thread *self, struct shortcut *shortcut,
                                             int64_t now, enum chore chore, bool must_be_timed)
{
    struct taking *taking = &self->taking;
    const int64_t period = PEEK(pulse);
    const bool has_pulse = now - PEEK(pulsed_at) < PATIENCE_PULSES * period;
    taking->calls += shortcut->pace.calls_since;
    taking->reviewed_at = now;
    taking->random = taking->random * UINT64_C(6364136223846793005) + (uint64_t)now;
    pace_review(&shortcut->pace, &pace_rules,
                &(struct pace_facts){.now = now,
                                     .site_time = PEEK(*shortcut->sums[1].time),
                                     .thread_calls = taking->calls,
                                     .full_cost = costs[chore],
                                     .clocked_cost = costs[CHORE_SHORTCUT] + costs[CHORE_TIMING],
                                     .pulse = has_pulse && !must_be_timed ? period : 0,
                                     .random = (uint32_t)(taking->random >> 32)});
    for (size_t i = 0; shortcut->pace.untimed && i < COUNT_OF(shortcut->sums); i++) {
        struct time_doubt *doubt = shortcut->sums[i].doubt;
        POKE(doubt->unseen, fmax(PEEK(doubt->unseen), (double)period));
    }
}

void shortcut_review(struct thread *self, struct shortcut *shortcut, int64_t now, enum chore chore,
                     bool must_be_timed)
{
    const struct float_state floats = floats_hold();
    review(self, shortcut, now, chore, must_be_timed);
    floats_restore(floats);
}

/* A token bucket, so that untimed calls never get more time than has passed. */
static int64_t spare_ticks(struct thread *self, int64_t now)
{
    const int64_t own = stopwatch_read(PEEK(self->occupied[OCCUPATION_OWN]), now),
                  least = own - MOST_SPARE * pace_rules.microsecond;
    if (self->taking.own_kept < least)
        self->taking.own_kept = least;
    return own - self->taking.own_kept;
}

static int64_t add_credit(struct thread *self, const struct shortcut *shortcut,
                          struct pace_credit credit)
{
    shortcut_add_time(self, shortcut, credit.ticks);
    for (size_t i = 0; i < COUNT_OF(shortcut->sums); i++) {
        struct time_doubt *doubt = shortcut->sums[i].doubt;
        BUMP(doubt->calls, credit.calls);
        BUMP(doubt->variance, credit.variance);
        BUMP(doubt->bias, credit.bias);
    }
    return credit.ticks;
}

__attribute__((noinline)) static void end_unusual(struct thread *self, struct shortcut *shortcut,
                                                  struct call_time *time)
{
    struct pace *pace = &shortcut->pace;
    const int64_t now = time->ended_at;
    const bool is_sample = pace->untimed && !pace->left;
    struct pace_credit found = {0};
    if (pace->untimed && !is_sample) {
        if (time->ticks < pace_noticeable(&pace_rules)) {
            *time = (struct call_time){0};
            return;
        }
        time->began_at =
            pace_found(time->began_at, self->taking.reviewed_at, now, PEEK(pulse), &found.bias);
    }
    const int64_t length = found.ticks = now > time->began_at ? now - time->began_at : 0;
    time->ticks = add_credit(self, shortcut, found);
    if (is_sample)
        time->ticks += add_credit(self, shortcut,
                                  pace_sample(pace, &pace_rules, length, spare_ticks(self, now)));
    if (length <= pace_long(&pace_rules))
        return;
    time->ticks += add_credit(self, shortcut, pace_cut(pace, &pace_rules, spare_ticks(self, now)));
    pace_bar(pace, &pace_rules, length, now);
    self->taking.reviewed_at = now;
    if (shortcut->cell && counters_are_on) {
        BUMP(shortcut->cell->shortcuts, UINT64_MAX);
        counters_add_entry(self, shortcut->cell, time->began_at, now);
    }
    if (now >= self->accounts_due)
        usage_take_reading(self, now);
}

void shortcut_end_unusual(struct thread *self, struct shortcut *shortcut, struct call_time *time)
{
    const struct float_state floats = floats_hold();
    end_unusual(self, shortcut, time);
    floats_restore(floats);
}

void shortcut_abandon(struct thread *self)
{
    struct shortcut *shortcut = PEEK(self->taking.shortcut);
    struct call_time time;
    if (!shortcut)
        return;
    samples_mark(self);
    shortcut_end(self, shortcut, &time);
}

__attribute__((noinline)) static void cut(struct thread *self, struct shortcut *shortcut)
{
    add_credit(self, shortcut,
               pace_cut(&shortcut->pace, &pace_rules, spare_ticks(self, clock_ticks())));
}

void shortcut_close(struct thread *self, struct shortcut *shortcut)
{
    if (UNLIKELY(shortcut->pace.untimed)) {
        const struct float_state floats = floats_hold();
        cut(self, shortcut);
        floats_restore(floats);
    }
    shortcut->pace = (struct pace){0};
}

double time_doubt_error(const struct time_doubt *doubt)
{
    return sqrt(PEEK(doubt->variance) + square(PEEK(doubt->bias)) + square(PEEK(doubt->unseen)));
}

double shortcuts_cost(uint64_t calls, const struct time_doubt *doubt)
{
    return (double)calls * costs[CHORE_SHORTCUT] +
           fmax(0, (double)calls - (double)PEEK(doubt->calls)) * costs[CHORE_TIMING];
}
