#include "tools/query/breakdown.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PORTIONS = 400000 };

static void add_portion(struct breakdown *breakdown, struct portion more)
{
    more.place.group = breakdown->has_lost_ranks ? 0 : more.place.group;
    size_t *position = dict_place(&breakdown->index, &more.place, sizeof more.place);
    if (*position == NO_INDEX) {
        *position = breakdown->count;
        *APPEND(breakdown->portions, breakdown->count) = more;
        return;
    }
    double *number = &breakdown->portions[*position].number;
    *number = more.is_peak ? fmax(*number, more.number) : *number + more.number;
}

static void add(struct breakdown *breakdown, struct origin origin, const char *name, double number,
                bool is_peak)
{
    const size_t group =
        breakdown && isfinite(number) ? rank_group_of(breakdown->groups, origin.rank) : NO_INDEX;
    if (group == NO_INDEX)
        return;
    const struct portion_place place = {(uint32_t)origin.key, (uint32_t)origin.region,
                                        (uint32_t)group,
                                        (uint32_t)strings_add_once(&breakdown->names, name)};
    add_portion(breakdown, (struct portion){place, number, is_peak});
    if (breakdown->count > MOST_PORTIONS && !breakdown->has_lost_ranks)
        breakdown_lose_ranks(breakdown);
}

void breakdown_add(struct breakdown *breakdown, struct origin origin, const char *name,
                   double number)
{
    add(breakdown, origin, name, number, false);
}

void breakdown_add_peak(struct breakdown *breakdown, struct origin origin, const char *name,
                        double number)
{
    add(breakdown, origin, name, number, true);
}

void breakdown_move(struct breakdown *breakdown, const size_t *keys, const size_t *regions)
{
    struct portion *old = breakdown->portions;
    const size_t count = breakdown->count;
    breakdown->portions = NULL;
    breakdown->count = 0;
    dict_clear(&breakdown->index);
    for (size_t i = 0; i < count; i++) {
        struct portion_place *place = &old[i].place;
        const size_t key = keys ? keys[place->key] : place->key,
                     region = regions ? regions[place->region] : place->region;
        place->key = (uint32_t)key;
        place->region = (uint32_t)region;
        if (key != NO_INDEX && region != NO_INDEX)
            add_portion(breakdown, old[i]);
    }
    free(old);
}

void breakdown_lose_ranks(struct breakdown *breakdown)
{
    breakdown->has_lost_ranks = true;
    breakdown_move(breakdown, NULL, NULL);
}

void breakdown_clear(struct breakdown *breakdown)
{
    strings_clear(&breakdown->names);
    dict_clear(&breakdown->index);
    free(breakdown->portions);
    *breakdown = (struct breakdown){.groups = breakdown->groups};
}
