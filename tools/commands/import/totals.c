#include "tools/commands/import/totals.h"

#include "support/dict.h"
#include "tools/commands/import/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Spreadsheets round what they show. */
#define ROUNDING 1e-3

/* An event of one thread, added up in the two ways that a table's maker may have chosen. */
struct sums {
    double of_all, of_outermost;
};

static bool is_close(double value, double sum)
{
    return fabs(value - sum) <= ROUNDING * sum;
}

/* A region with others inside it, as a timer around the whole program has, is a real one. */
static bool has_totals_region(const struct listing *listing)
{
    bool has_label = false, is_parent = false;
    for (size_t i = 0; i < listing->count && !is_parent; i++) {
        const struct entry *entry = &listing->entries[i];
        char *outermost = must_strndup(entry->region, strcspn(entry->region, "/"));
        if (!entry->run && is_totals_label(outermost)) {
            has_label = true;
            is_parent = strchr(entry->region, '/');
        }
        free(outermost);
    }
    return has_label && !is_parent;
}

/* For each entry, the sums over the other regions of its event and thread. */
static struct sums *add_up_others(const struct listing *listing)
{
    struct dict firsts = {0};
    struct sums *sums = must_alloc(listing->count, sizeof *sums);
    size_t *first_of = must_alloc(listing->count, sizeof *first_of);
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        char *key = must_format("%u %u %s", entry->rank, entry->thread, entry->event);
        size_t *first = dict_place_text(&firsts, key);
        first_of[i] = *first = *first == NO_INDEX ? i : *first;
        free(key);
        if (*entry->region && !is_totals_label(entry->region) && !isnan(entry->value)) {
            sums[*first].of_all += entry->value;
            sums[*first].of_outermost += strchr(entry->region, '/') ? 0 : entry->value;
        }
    }
    for (size_t i = 0; i < listing->count; i++)
        sums[i] = sums[first_of[i]];
    free(first_of);
    dict_clear(&firsts);
    return sums;
}

void totals_drop(struct listing *listing)
{
    if (!has_totals_region(listing))
        return;
    struct sums *sums = add_up_others(listing);
    bool *is_dropped = must_alloc(listing->count, sizeof *is_dropped), has_others = false;
    const struct entry *unlike = NULL;
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        is_dropped[i] = is_totals_label(entry->region);
        has_others |= sums[i].of_all > 0;
        if (is_dropped[i] && !unlike && !isnan(entry->value) &&
            !is_close(entry->value, sums[i].of_all) &&
            !is_close(entry->value, sums[i].of_outermost))
            unlike = entry;
    }
    if (has_others && unlike)
        listing_note(listing,
                     "line %zu: '%.60s' is not the sum of the other regions, so it is taken as one "
                     "more of them; if it is the whole program, leave its region empty",
                     unlike->line, unlike->region);
    else if (has_others)
        listing_drop(listing, is_dropped);
    free(is_dropped);
    free(sums);
}
