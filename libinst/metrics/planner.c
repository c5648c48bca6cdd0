#include "metrics/planner.h"

#include "metrics/spelling.h"

#include <stdlib.h>
#include <string.h>

enum { COUNTERS_IF_UNSTATED = 4 };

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

static void place_bundles(const struct packer *packer, const struct selection *selection,
                          size_t largest)
{
    for (size_t size = largest; size > 1; size--) {
        for (size_t i = 0; i < selection->bundle_count; i++) {
            struct index_set bundle = hardware_among(selection, &selection->bundles[i]);
            if (bundle.count == size)
                place(packer, &bundle);
            free(bundle.items);
        }
    }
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
        place_bundles(&packer, selection, all.count);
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

bool fits_on_paper(void *context, const struct index_set *events)
{
    const struct selection *selection = context;
    const struct definitions *definitions = selection->definitions;
    size_t counters = 0, used = events->count;
    bool fixed_seen = false;
    for (const char *arch = selection->arch; arch; arch = arch_parent(definitions, arch)) {
        const struct architecture *architecture = architecture_find(definitions, arch);
        if (!architecture)
            continue;
        if (!counters)
            counters = architecture->counters;
        for (size_t i = 0; !fixed_seen && i < architecture->fixed.count; i++) {
            char *key = event_key(definitions, selection->arch, architecture->fixed.items[i]);
            used -= used && index_set_has(events, dict_find_text(&selection->keys, key));
            free(key);
        }
        fixed_seen |= architecture->fixed.count > 0;
    }
    return used <= (counters ? counters : COUNTERS_IF_UNSTATED);
}
