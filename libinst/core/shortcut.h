/* The way past the region tree and the counters, for calls too frequent for the budget.
 *
 * A source keeps a `struct shortcut` for each busy site, and tells it of each full call. While
 * shortcut_is_open() says so, the site's calls go between shortcut_begin() and shortcut_end(),
 * which add their time, measured or estimated, to the site's two sums. estimator/pace.h has the
 * method. The source still counts the calls and bytes. The thread must be inside inst. */
#ifndef INST_CORE_SHORTCUT_H
#define INST_CORE_SHORTCUT_H

#include "core/cost.h"
#include "core/probes.h"
#include "core/threads.h"
#include "estimator/pace.h"
#include "support/clock.h"

/* What untimed calls leave open about a sum of times, in ticks. */
struct time_doubt {
    _Atomic uint64_t calls;
    _Atomic double variance, bias, unseen;
};

struct shortcut {
    struct pace pace;
    enum occupation occupation;
    struct cell *cell; /* the call's own region, if it has one */
    struct time_sum {
        stopwatch *time;
        struct time_doubt *doubt;
    } sums[2];
};

/* `ticks` has been added to the sums. Both moments are 0 for an untimed call. */
struct call_time {
    int64_t began_at, ended_at, ticks;
};

extern struct pace_rules pace_rules HIDDEN;

/* With a budget of 0, no call takes one. */
void shortcuts_start(double budget);
/* For the flusher, as it goes to sleep, which it does every so many seconds. */
void shortcuts_pulse(double seconds);

void shortcut_review(struct thread *self, struct shortcut *shortcut, int64_t now, enum chore chore,
                     bool must_be_timed);

/* After each full call. `must_be_timed` keeps the site's time exact. */
static inline void shortcut_note_full_call(struct thread *self, struct shortcut *shortcut,
                                           int64_t now, enum chore chore, bool must_be_timed)
{
    self->taking.calls++;
    if (UNLIKELY(++shortcut->pace.full_calls >= PACE_REVIEW_EVERY || shortcut->pace.calls_since) &&
        !shortcut->pace.left)
        shortcut_review(self, shortcut, now, chore, must_be_timed);
}

static inline bool shortcut_is_open(const struct thread *self, const struct shortcut *shortcut)
{
    return shortcut->pace.left && self->occupation == OCCUPATION_OWN &&
           !PEEK(self->taking.shortcut);
}

/* `frame` is an address on the stack that lives as long as the call. */
static inline void shortcut_begin(struct thread *self, struct shortcut *shortcut, uintptr_t frame)
{
    const bool is_timed = !--shortcut->pace.left || !shortcut->pace.untimed;
    self->taking.frame = frame;
    POKE(self->taking.since, is_timed ? clock_ticks() : 0);
    PUBLISH(self->taking.shortcut, shortcut);
}

static inline void shortcut_add_time(struct thread *self, const struct shortcut *shortcut,
                                     int64_t ticks)
{
    BUMP(*shortcut->sums[0].time, ticks);
    BUMP(*shortcut->sums[1].time, ticks);
    BUMP(self->occupied[shortcut->occupation], ticks);
    BUMP(self->occupied[OCCUPATION_OWN], -ticks);
}

void shortcut_end_unusual(struct thread *self, struct shortcut *shortcut, struct call_time *time);

static inline void shortcut_end(struct thread *self, struct shortcut *shortcut,
                                struct call_time *time)
{
    const int64_t since = PEEK(self->taking.since);
    POKE(self->taking.shortcut, NULL);
    *time = (struct call_time){0};
    if (!since)
        return;
    const int64_t now = clock_ticks();
    *time = (struct call_time){since, now, now - since};
    if (UNLIKELY(shortcut->pace.untimed ||
                 (uint64_t)time->ticks > (uint64_t)pace_long(&pace_rules)))
        shortcut_end_unusual(self, shortcut, time);
    else
        shortcut_add_time(self, shortcut, time->ticks);
}

/* Ends the thread's call, if it has one, since it will never return. */
void shortcut_abandon(struct thread *self);
/* Before the sums are changed for others. */
void shortcut_close(struct thread *self, struct shortcut *shortcut);

/* For any thread: the shortcut that this one is taking, or NULL, and for how long at least. */
static inline const struct shortcut *shortcut_under_way(const struct thread *thread, int64_t now,
                                                        int64_t *ticks)
{
    const struct shortcut *shortcut = thread ? thread->taking.shortcut : NULL;
    const int64_t since = shortcut ? PEEK(thread->taking.since) : 0;
    *ticks = since && since < now ? now - since : 0;
    return shortcut;
}

/* The owner may be changing the sums, if its call has just ended. */
RACY static inline bool shortcut_adds_to(const struct shortcut *shortcut, const stopwatch *time)
{
    return shortcut->sums[0].time == time || shortcut->sums[1].time == time;
}

/* The standard error, in ticks. It is 0 if every call was timed. */
double time_doubt_error(const struct time_doubt *doubt);
/* What so many shortcuts have cost, in ticks. */
double shortcuts_cost(uint64_t calls, const struct time_doubt *doubt);

#endif
