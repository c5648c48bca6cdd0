#include "metrics/planner.h"

#include "metrics/spelling.h"
#include "support/raw_event.h"

#include <stdlib.h>
#include <string.h>

enum { COUNTERS_IF_UNSTATED = 4, MOST_COUNTERS = 64 };

struct packer {
    struct grouping *grouping;
    group_test fits;
    void *context;
};

static struct index_set joined(const struct index_set *first, const struct index_set *second)
{
    struct index_set both = {0};
    for (size_t i = 0; i < first->count + second->count; i++)
        index_set_add(&both, i < first->count ? first->items[i] : second->items[i - first->count]);
    return both;
}

/* Puts the events together into the group that grows least, or a new one. */
static bool place(const struct packer *packer, const struct index_set *events)
{
    struct grouping *grouping = packer->grouping;
    const struct index_set fresh = {&grouping->anchor, grouping->anchor != NO_INDEX};
    for (size_t growth = 0; growth <= events->count; growth++) {
        for (size_t g = 0; g < grouping->count; g++) {
            struct index_set trial = joined(&grouping->groups[g], events);
            if (trial.count == grouping->groups[g].count + growth &&
                (growth == 0 || packer->fits(packer->context, &trial))) {
                free(grouping->groups[g].items);
                grouping->groups[g] = trial;
                return true;
            }
            free(trial.items);
        }
    }
    const struct index_set alone = joined(&fresh, events);
    if (!packer->fits(packer->context, &alone)) {
        free(alone.items);
        return false;
    }
    *APPEND(grouping->groups, grouping->count) = alone;
    return true;
}

static struct index_set hardware_among(const struct selection *selection,
                                       const struct index_set *events)
{
    struct index_set hardware = {0};
    for (size_t i = 0; i < (events ? events->count : selection->count); i++) {
        const size_t event = events ? events->items[i] : i;
        const struct candidate *candidate = &selection->candidates[event];
        if (candidate->chosen && candidate->countable == COUNTABLE_HARDWARE)
            index_set_add(&hardware, event);
    }
    return hardware;
}

/* An anchor is worth a counter only if it fits beside every event and leaves room for two. */
static bool anchor_fits(const struct packer *packer, size_t anchor, const struct index_set *all)
{
    size_t trial[3] = {anchor};
    bool has_room = false;
    for (size_t i = 0, previous = NO_INDEX; i < all->count; i++) {
        if (all->items[i] == anchor)
            continue;
        trial[1] = all->items[i];
        trial[2] = previous;
        if (!packer->fits(packer->context, &(struct index_set){trial, 2}))
            return false;
        has_room = has_room || (previous != NO_INDEX &&
                                packer->fits(packer->context, &(struct index_set){trial, 3}));
        previous = all->items[i];
    }
    return has_room;
}

static int by_depth_and_size(const void *left, const void *right)
{
    const struct bundle *a = *(const struct bundle *const *)left,
                        *b = *(const struct bundle *const *)right;
    return a->depth != b->depth                 ? ORDER_BY(a->depth, b->depth)
           : a->events.count != b->events.count ? ORDER_BY(b->events.count, a->events.count)
                                                : ORDER_BY(a, b);
}

/* First fit decreasing, a level of the tree at a time: a program that has few regions may never get
 * past the first group, which should then have what matters most. */
static void place_bundles(const struct packer *packer, const struct selection *selection)
{
    const struct bundle **order = must_alloc(selection->bundle_count, sizeof(struct bundle *));
    for (size_t i = 0; i < selection->bundle_count; i++)
        order[i] = &selection->bundles[i];
    qsort(order, selection->bundle_count, sizeof(struct bundle *), by_depth_and_size);
    for (size_t i = 0; i < selection->bundle_count; i++) {
        struct index_set events = hardware_among(selection, &order[i]->events);
        if (events.count > 1)
            place(packer, &events);
        free(events.items);
    }
    free(order);
}

void grouping_plan(struct grouping *grouping, struct selection *selection, group_test fits,
                   void *context)
{
    *grouping = (struct grouping){.anchor = NO_INDEX};
    const struct packer packer = {grouping, fits, context};
    struct index_set all = hardware_among(selection, NULL);
    if (all.count && !place(&packer, &all)) {
        const size_t clock = selection_clock(selection);
        if (index_set_has(&all, clock) && anchor_fits(&packer, clock, &all))
            grouping->anchor = clock;
        place_bundles(&packer, selection);
        for (size_t i = 0; i < all.count; i++)
            place(&packer, &(struct index_set){&all.items[i], 1});
    }
    free(all.items);
}

void grouping_clear(struct grouping *grouping)
{
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].items);
    free(grouping->groups);
    *grouping = (struct grouping){0};
}

/* What an architecture says of its counters, or else the nearest that it is like. */
static struct architecture stated_counters(const struct selection *selection)
{
    struct architecture stated = {0};
    for (const char *arch = selection->arch; arch;
         arch = arch_parent(selection->definitions, arch)) {
        const struct architecture *next = architecture_find(selection->definitions, arch);
        if (!next)
            continue;
        stated.counters = stated.counters ? stated.counters : next->counters;
        stated.fixed = stated.fixed.count ? stated.fixed : next->fixed;
        stated.paired = stated.paired.count ? stated.paired : next->paired;
    }
    stated.counters = stated.counters ? stated.counters : COUNTERS_IF_UNSTATED;
    return stated;
}

static bool is_listed(const struct selection *selection, const struct strings *names, size_t event)
{
    bool found = false;
    for (size_t i = 0; i < names->count && !found; i++) {
        char *key = event_key(selection->definitions, selection->arch, names->items[i]);
        found = dict_find_text(&selection->keys, key) == event;
        free(key);
    }
    return found;
}

/* Kuhn's augmenting path: finds the event a counter, moving others if need be. */
static bool find_counter(const uint64_t *allowed, size_t event, size_t *holders, uint64_t *tried)
{
    for (size_t counter = 0; counter < MOST_COUNTERS; counter++) {
        const uint64_t bit = UINT64_C(1) << counter;
        if (!(allowed[event] & bit & ~*tried))
            continue;
        *tried |= bit;
        if (holders[counter] == NO_INDEX ||
            find_counter(allowed, holders[counter], holders, tried)) {
            holders[counter] = event;
            return true;
        }
    }
    return false;
}

bool fits_on_paper(void *context, const struct index_set *events)
{
    const struct selection *selection = context;
    const struct architecture stated = stated_counters(selection);
    uint64_t allowed[MOST_COUNTERS];
    size_t holders[MOST_COUNTERS], used = 0, restricted = 0;
    uint64_t second_register = 0;
    for (size_t counter = 0; counter < MOST_COUNTERS; counter++)
        holders[counter] = NO_INDEX;
    for (const size_t *event = events->items; event < events->items + events->count; event++) {
        if (is_listed(selection, &stated.fixed, *event))
            continue;
        used += is_listed(selection, &stated.paired, *event) ? 2 : 1;
        const char *respelled = selection->candidates[*event].respelled;
        struct raw_event raw;
        const uint64_t extra = raw_event_parse(respelled, &raw) ? raw.extra : 0;
        if (used > stated.counters || (extra && second_register && extra != second_register))
            return false;
        second_register |= extra;
        allowed[restricted] = event_counters(selection->definitions, selection->arch, respelled);
        uint64_t tried = 0;
        if (allowed[restricted] && !find_counter(allowed, restricted++, holders, &tried))
            return false;
    }
    return true;
}
