#include "tools/commands/import/totals.h"

#include "support/dict.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Spreadsheets round what they show. */
#define ROUNDING 1e-3

/* An event of one thread, added up in the two ways that a table's maker may have chosen. */
struct sums {
    double of_all, of_outermost;
};

bool is_totals_label(const char *cell)
{
    char *folded = name_fold(cell);
    folded[ends_with(folded, ":") ? strlen(folded) - 1 : strlen(folded)] = '\0';
    const bool is_label = is_one_of(folded, "total totals sum subtotal grandtotal overall");
    free(folded);
    return is_label;
}

static bool is_close(double value, double sum)
{
    return fabs(value - sum) <= ROUNDING * sum;
}

static bool has_totals_region(const struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        if (!listing->entries[i].run && is_totals_label(listing->entries[i].region))
            return true;
    return false;
}

/* Whether the region holds others, as a timer around the whole program does. */
static bool is_parent(const struct dict *parents, const char *region)
{
    return dict_find_text(parents, region) != NO_INDEX;
}

void totals_drop(struct listing *listing)
{
    if (!has_totals_region(listing))
        return;
    struct dict index = {0}, parents = {0};
    struct sums *sums = must_alloc(listing->count, sizeof *sums);
    size_t *sums_of = must_alloc(listing->count, sizeof *sums_of);
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        char *key = must_format("%u %u %s", entry->rank, entry->thread, entry->event);
        size_t *place = dict_place_text(&index, key);
        sums_of[i] = *place = *place == NO_INDEX ? i : *place;
        free(key);
        const char *slash = strchr(entry->region, '/');
        if (slash) {
            char *parent = must_strndup(entry->region, (size_t)(slash - entry->region));
            *dict_place_text(&parents, parent) = i;
            free(parent);
        }
        if (*entry->region && !is_totals_label(entry->region) && !isnan(entry->value)) {
            sums[sums_of[i]].of_all += entry->value;
            sums[sums_of[i]].of_outermost += slash ? 0 : entry->value;
        }
    }
    bool *is_dropped = must_alloc(listing->count, sizeof *is_dropped);
    const struct entry *unlike = NULL;
    bool has_others = false;
    for (size_t i = 0; i < listing->count; i++) {
        const struct entry *entry = &listing->entries[i];
        const struct sums *sum = &sums[sums_of[i]];
        is_dropped[i] = is_totals_label(entry->region) && !is_parent(&parents, entry->region);
        has_others |= sum->of_all > 0;
        if (is_dropped[i] && !unlike && !isnan(entry->value) &&
            !is_close(entry->value, sum->of_all) && !is_close(entry->value, sum->of_outermost))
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
    free(sums_of);
    free(sums);
    dict_clear(&index);
    dict_clear(&parents);
}
