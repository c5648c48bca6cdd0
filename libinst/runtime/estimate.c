#include "runtime/estimate.h"

#include "runtime/seqlock.h"

#include <math.h>
#include <string.h>

enum { MAX_WIDTH = 2 * MAX_EVENTS };

/* A cell's totals with unread entries made up for. */
struct reading {
    double usual[MAX_WIDTH], outlying[MAX_WIDTH], variance[MAX_EVENTS];
    double read_entries, entries, vague_work;
    double ticks, read_ticks;
    uint32_t flags;
};

size_t estimate_size(void)
{
    return session.width * sizeof(double) +
           session.plan->event_count * sizeof(struct event_estimate);
}

void estimate_place(struct estimate *estimate, void *memory)
{
    estimate->raw = memory;
    estimate->events = (void *)(estimate->raw + session.width);
}

static void add_unread_entries(struct reading *attempt, const struct cell *cell, double certain,
                               double uncertain)
{
    const struct subset *subset = cell->subset;
    const double weight = subset ? PEEK(subset->weight) : 0,
                 drawn = subset ? (double)PEEK(subset->entries) : 0;
    attempt->flags |= ROW_SUBSET;
    attempt->read_entries += drawn;
    for (size_t i = 0; i < session.width; i++) {
        const double mean = weight > 0    ? PEEK(subset->sums[i].weighted) / weight
                            : certain > 0 ? attempt->usual[i] / certain
                                          : 0;
        attempt->usual[i] += uncertain * mean;
        if (i >= session.plan->event_count)
            continue;
        /* One entry or none says nothing about the spread, so the error is then the whole. */
        double variance = uncertain * mean * uncertain * mean;
        if (drawn > 1 && weight > 0)
            variance = (PEEK(subset->sums[i].square) - 2 * mean * PEEK(subset->sums[i].cross) +
                        mean * mean * PEEK(subset->spread)) *
                       (uncertain / weight) * (uncertain / weight) * drawn / (drawn - 1);
        attempt->variance[i] += variance > 0 ? variance : 0;
    }
}

/* An open entry counts up to its thread's last read. */
static void add_open_entry(struct reading *attempt, const struct slot *slot,
                           const struct cell *cell, int64_t now)
{
    const struct thread *owner = slot->owner;
    const int64_t since = PEEK(cell->values_read_at), until = owner ? PEEK(owner->read_at) : 0;
    const bool counts = owner && PEEK(cell->weight) && until > since;
    attempt->read_ticks -= (double)(now - (counts ? until : since));
    attempt->entries++;
    attempt->read_entries += counts;
    for (size_t i = 0; counts && i < session.width; i++) {
        const int64_t counted = (int64_t)(PEEK(owner->totals[i]) - PEEK(cell->values[i]));
        attempt->usual[i] += counted > 0 ? (double)counted : 0;
    }
}

static void try_reading(struct reading *attempt, const struct slot *slot, const struct cell *cell,
                        int64_t now)
{
    const struct outliers *outliers = cell->outliers;
    const int64_t time = PEEK(cell->time);
    const double certain = (double)PEEK(cell->certain), uncertain = (double)PEEK(cell->uncertain);
    attempt->flags = PEEK(cell->flags);
    attempt->read_entries = certain + (outliers ? (double)PEEK(outliers->entries) : 0);
    attempt->entries = attempt->read_entries + uncertain;
    attempt->vague_work = outliers ? PEEK(outliers->vague_work) : 0;
    attempt->ticks = attempt->read_ticks = (double)stopwatch_read(time, now) + 1;
    for (size_t i = 0; i < session.width; i++) {
        attempt->usual[i] = (double)PEEK(cell->values[session.width + i]);
        attempt->outlying[i] = outliers ? PEEK(outliers->sums[i].count) : 0;
    }
    for (size_t i = 0; i < session.plan->event_count; i++)
        attempt->variance[i] = outliers ? PEEK(outliers->sums[i].variance) : 0;
    if (uncertain > 0)
        add_unread_entries(attempt, cell, certain, uncertain);
    /* An entry's clock stops before its last read. */
    if (time < 0 || PEEK(cell->weight))
        add_open_entry(attempt, slot, cell, now);
}

/* False if the owner was in the middle of changing the cell at every try. */
static bool read_cell(struct reading *reading, const struct slot *slot, const struct cell *cell,
                      int64_t now)
{
    struct reading attempt = {0};
    struct seqlock_reader reader = {0};
    do {
        if (!seqlock_read_begin(&reader, &cell->version))
            return false;
        try_reading(&attempt, slot, cell, now);
    } while (!seqlock_read_end(&reader, &cell->version));
    for (size_t i = 0; i < session.width; i++) {
        reading->usual[i] += attempt.usual[i];
        reading->outlying[i] += attempt.outlying[i];
    }
    for (size_t i = 0; i < session.plan->event_count; i++)
        reading->variance[i] += attempt.variance[i];
    reading->read_entries += attempt.read_entries;
    reading->entries += attempt.entries;
    reading->vague_work += attempt.vague_work;
    reading->ticks += attempt.ticks;
    reading->read_ticks += attempt.read_ticks > 0 ? attempt.read_ticks : 0;
    reading->flags |= attempt.flags;
    return true;
}

static double positive(double value)
{
    return value > 0 ? value : 0;
}

/* The work in `totals` during which the event was counted; NO_INDEX for all of it. */
static double work_in(const double *totals, size_t event)
{
    const struct plan *plan = session.plan;
    double work = 0;
    for (size_t g = 0; g < plan->group_count; g++)
        if (event == NO_INDEX || meter_total_grows(plan, g, event))
            work += positive(totals[plan->event_count + g]);
    return work;
}

/* With rotation each part of the work is scaled on its own, and a region is the sum of its parts.
 * So a start-up that one group alone saw cannot colour the whole run. */
static void add_part(struct estimate *estimate, const double *totals, double read_share)
{
    const double work = work_in(totals, NO_INDEX);
    for (size_t e = 0; e < session.plan->event_count; e++) {
        struct event_estimate *event = &estimate->events[e];
        const double seen = work_in(totals, e);
        const bool is_glimpse =
            event->known > 0 && seen * 10 * (double)session.plan->group_count < work;
        event->covered += seen * read_share;
        if (seen > 0 && !is_glimpse) {
            event->count += positive(totals[e]) * (work / seen);
            event->known += work;
        }
    }
    estimate->work += work;
}

/* The parts are the children, the rest of the usual entries, and the long ones. */
static void add_rotated(struct estimate *estimate, const struct reading *reading, double read_share)
{
    /* A child may have lain in entries that were not read, so it cannot be taken out. */
    if (reading->flags & ROW_SUBSET) {
        memset(estimate->raw, 0, estimate_size());
        estimate->work = 0;
    }
    for (size_t i = 0; i < session.width; i++)
        estimate->raw[i] = reading->usual[i] - estimate->raw[i];
    add_part(estimate, estimate->raw, read_share);
    add_part(estimate, reading->outlying, read_share);
    estimate->work += reading->vague_work;
    for (size_t e = 0; e < session.plan->event_count; e++)
        estimate->events[e].variance = reading->variance[e];
}

void estimate_add_cell(struct estimate *estimate, const struct slot *slot, const struct cell *cell,
                       int64_t now)
{
    struct reading reading = {0};
    if (!read_cell(&reading, slot, cell, now) ||
        (cell->late && !read_cell(&reading, slot, cell->late, now))) {
        memset(estimate->raw, 0, estimate_size());
        estimate->work = 0;
        estimate->flags |= ROW_OPEN;
        return;
    }
    estimate->flags |= reading.flags;
    const double read_share = reading.read_entries > 0 ? reading.read_entries / reading.entries *
                                                             reading.read_ticks / reading.ticks
                                                       : 0;
    if (session.rotates)
        add_rotated(estimate, &reading, read_share);
    for (size_t i = 0; i < session.width; i++)
        estimate->raw[i] = reading.usual[i] + reading.outlying[i];
    if (session.rotates)
        return;
    estimate->work = reading.ticks;
    for (size_t e = 0; e < session.plan->event_count; e++)
        estimate->events[e] = (struct event_estimate){estimate->raw[e], reading.variance[e],
                                                      reading.read_entries > 0 ? reading.ticks : 0,
                                                      reading.ticks * read_share};
}

void estimate_add_child(struct estimate *parent, const struct estimate *child, bool parent_counts)
{
    parent->flags |= child->flags & (parent_counts ? ROW_WRONG_CORE : ~0U);
    /* The parent's own reads are better than a child's estimate from a subset. */
    if (parent_counts && (!session.rotates || (child->flags & ROW_SUBSET)))
        return;
    parent->work += child->work;
    for (size_t i = 0; i < session.width; i++)
        parent->raw[i] += child->raw[i];
    for (size_t e = 0; e < session.plan->event_count; e++) {
        parent->events[e].count += child->events[e].count;
        parent->events[e].variance += child->events[e].variance;
        parent->events[e].known += child->events[e].known;
        parent->events[e].covered += child->events[e].covered;
    }
}

uint32_t estimate_flags(const struct estimate *estimate)
{
    for (size_t e = 0; session.rotates && e < session.plan->event_count; e++)
        if (estimate->events[e].known > 0 && estimate->events[e].known < 0.9 * estimate->work)
            return estimate->flags | ROW_EXTRAPOLATED;
    return estimate->flags;
}

struct count_record estimate_result(const struct estimate *estimate, size_t event)
{
    const struct event_estimate *sums = &estimate->events[event];
    if (sums->known <= 0 || estimate->work <= 0)
        return (struct count_record){NAN, 0, 0};
    const float coverage = (float)(sums->covered / estimate->work);
    const bool is_whole = coverage > 0.999999F;
    const bool takes_turns = session.rotates && !is_whole;
    return (struct count_record){rint(sums->count * (estimate->work / sums->known)),
                                 is_whole ? 1 : coverage,
                                 takes_turns ? NAN : (float)sqrt(sums->variance)};
}
