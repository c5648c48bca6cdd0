#include "core/sites.h"

#include "core/modules.h"
#include "core/notes.h"
#include "core/pages.h"
#include "support/shared.h"

enum { MOST_SITES = 4096, BUCKETS = 256 };

struct site {
    const struct site *next;
    const void *return_address;
    struct label_record label;
};

/* A hash table with chains, which only grow. Two threads may each add the same address; reports
 * join sites by name. */
static const struct site *_Atomic buckets[BUCKETS];
static _Atomic uint32_t site_count;

uint32_t site_number(const void *return_address)
{
    const struct site *_Atomic *bucket = &buckets[(uintptr_t)return_address % BUCKETS];
    for (const struct site *site = *bucket; site; site = site->next)
        if (site->return_address == return_address)
            return site->label.key;
    if (site_count >= MOST_SITES)
        note_add("calls came from more than 4096 places; the rest are shown as other sites");
    struct site *site =
        return_address && site_count < MOST_SITES ? arena_alloc(sizeof *site) : NULL;
    if (!site)
        return OTHER_SITES;
    *site =
        (struct site){*bucket, return_address, {.dimension = DIMENSION_SITE, .key = ++site_count}};
    /* One byte back lies in the calling line. */
    site->label.module = modules_find((uintptr_t)return_address - 1, &site->label.offset);
    while (!atomic_compare_exchange_weak(bucket, &site->next, site))
        continue;
    return site->label.key;
}

void sites_put(struct journal_writer *writer)
{
    for (size_t i = 0; site_count && i < BUCKETS; i++)
        for (const struct site *site = buckets[i]; site; site = site->next)
            journal_put(writer, ITEM_LABEL, &site->label, sizeof site->label, NULL);
}
