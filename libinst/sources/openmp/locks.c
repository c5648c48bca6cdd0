#include "sources/openmp/locks.h"

#include "core/pages.h"
#include "core/sites.h"
#include "support/clock.h"

/* In one region. Later ones count as OTHER_SITES. */
enum { MOST_LOCK_SITES = 64 };

struct lock_site {
    struct lock_site *older;
    const void *return_address;
    uint32_t site;
    enum lock_construct construct;
    _Atomic uint64_t calls;
    _Atomic int64_t ticks;
};

static struct lock_site *find(const struct locks *locks, const void *return_address)
{
    struct lock_site *site = PEEK(locks->newest);
    while (site && site->return_address != return_address)
        site = site->older;
    return site;
}

void locks_add(struct locks *locks, enum lock_construct construct, const void *return_address,
               int64_t ticks)
{
    struct lock_site *site = find(locks, return_address);
    if (UNLIKELY(!site) && locks->count >= MOST_LOCK_SITES)
        site = find(locks, return_address = NULL);
    if (UNLIKELY(!site)) {
        if (!(site = arena_alloc(sizeof *site)))
            return;
        *site = (struct lock_site){.older = PEEK(locks->newest),
                                   .return_address = return_address,
                                   .site = site_number(return_address),
                                   .construct = construct};
        PUBLISH(locks->newest, site);
        locks->count++;
    }
    BUMP(site->calls, 1);
    BUMP(site->ticks, ticks);
}

double locks_emit(const struct locks *locks, struct journal_writer *writer, uint32_t table,
                  uint32_t thread, uint32_t region)
{
    double total = 0;
    for (const struct lock_site *site = locks->newest; site; site = site->older) {
        const double values[] = {[LOCK_CALLS] = (double)PEEK(site->calls),
                                 [LOCK_TIME] = clock_seconds_per_tick() * (double)PEEK(site->ticks),
                                 [LOCK_CONSTRUCT] = site->construct};
        journal_put_values(writer, table, &lock_sites, (uint32_t[]){thread, region, site->site},
                           values);
        total += values[LOCK_TIME];
    }
    return total;
}
