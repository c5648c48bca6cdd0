#include "tools/commands/import/core_types.h"

#include "support/dict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For each type, its share of what was really counted, in events that several types have. */
static double *shares_of(const struct listing *listing, const struct strings *types)
{
    struct dict first_types = {0}, shared = {0};
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        const size_t type = strings_find(types, entry->core_type);
        if (type == NO_INDEX)
            continue;
        size_t *first = dict_place_text(&first_types, entry->event);
        *first = *first == NO_INDEX ? type : *first;
        if (*first != type)
            *dict_place_text(&shared, entry->event) = i;
    }
    double *shares = must_alloc(types->count, sizeof *shares), all = 0;
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        if (*entry->core_type && !isnan(entry->value) &&
            (!shared.count || dict_find_text(&shared, entry->event) != NO_INDEX)) {
            shares[strings_find(types, entry->core_type)] += entry->value * entry->coverage;
            all += entry->value * entry->coverage;
        }
    }
    for (size_t type = 0; type < types->count; type++)
        shares[type] = all > 0 ? shares[type] / all : 1;
    dict_clear(&first_types);
    dict_clear(&shared);
    return shares;
}

static void add_bare_copy(struct listing *listing, size_t index, double share)
{
    const struct entry original = listing->entries[index];
    struct entry *copy = listing_add(listing, original.event, "", original.unit);
    copy->line = original.line;
    copy->run = original.run;
    copy->value = original.value;
    copy->coverage = fmin(original.coverage, share);
    copy->interval = original.interval;
    entry_set(&copy->cause, original.cause);
    entry_set(&copy->cpu, original.cpu);
    entry_set(&copy->cgroup, original.cgroup);
}

static void name_with_type(struct entry *entry)
{
    char *name = strchr(entry->printed, ' ') ? must_format("%s/%s/", entry->core_type, entry->event)
                                             : must_strdup(entry->printed);
    free(entry->event);
    entry->event = name;
}

void core_types_choose(struct listing *listing)
{
    struct strings types = {0};
    for (size_t i = 0; i < listing->count; i++)
        if (*listing->entries[i].core_type)
            strings_add_once(&types, listing->entries[i].core_type);
    if (types.count > 1) {
        double *shares = shares_of(listing, &types);
        size_t busiest = 0;
        for (size_t type = 1; type < types.count; type++)
            busiest = shares[type] > shares[busiest] ? type : busiest;
        for (size_t i = 0, count = listing->count; i < count; i++) {
            if (strcmp(listing->entries[i].core_type, types.items[busiest]) == 0)
                add_bare_copy(listing, i, shares[busiest]);
            if (*listing->entries[i].core_type)
                name_with_type(&listing->entries[i]);
        }
        listing_note(
            listing,
            "the processor has %zu core types, which are not added up; ratios are those of "
            "%.60s, which had %.1f%% of the counts",
            types.count, types.items[busiest], 100 * shares[busiest]);
        free(shares);
    }
    strings_clear(&types);
}
