#include "tools/query/waiting.h"

#include "tools/query/keys.h"
#include "tools/support/figure.h"
#include "tools/support/function_names.h"

#include <math.h>
#include <stdlib.h>

enum { NAMED_RANKS = 3 };
/* A culprit causes this much of a site's waiting. With two ranks, chance gives each a half. */
#define CULPRIT_SHARE 0.65
/* Less waiting than this part of the ranks' time is blamed on nobody. */
#define LEAST_CAUSED 0.01

static int by_time(const void *left, const void *right)
{
    return ORDER_BY(((const struct site_sum *)right)->time, ((const struct site_sum *)left)->time);
}

struct site_sums sites_within(const struct summary *summary, size_t region, bool of_locks)
{
    struct site_sums sites = {0};
    for (size_t i = 0; i < summary->sites.count; i++) {
        struct site_sum site = summary->sites.items[i];
        if (!key_is_within(&summary->regions, site.region, region) ||
            !(of_locks ? site.is_lock : region_communicates(&summary->regions.items[site.region])))
            continue;
        site.region = (uint32_t)region;
        site_sums_add_one(&sites, &site);
    }
    dict_clear(&sites.index);
    if (sites.count)
        qsort(sites.items, sites.count, sizeof *sites.items, by_time);
    return sites;
}

const struct site_sum *site_delayed_by(const struct summary *summary, size_t region)
{
    const struct site_sum *worst = NULL;
    for (size_t i = 0; i < summary->sites.count; i++) {
        const struct site_sum *site = &summary->sites.items[i];
        if (site->caused > (worst ? worst->caused : 0) &&
            (key_is_within(&summary->regions, site->late_region, region) ||
             key_is_within(&summary->regions, site->region, region)))
            worst = site;
    }
    return worst;
}

int32_t site_culprit(const struct site_sum *site)
{
    return site->late_time >= CULPRIT_SHARE * site->caused ? site->late_rank : -1;
}

int32_t region_culprit(const struct summary *summary, size_t region)
{
    struct site_sum all = {.late_rank = -1};
    const struct site_sum *worst = site_delayed_by(summary, region);
    for (size_t i = 0; worst && i < summary->sites.count; i++) {
        const struct site_sum *site = &summary->sites.items[i];
        if (site->region != region)
            continue;
        all.caused += site->caused;
        if (site->late_rank == worst->late_rank) {
            all.late_rank = site->late_rank;
            all.late_time += site->late_time;
        }
    }
    return site_culprit(&all);
}

static int by_caused_time(const void *left, const void *right, void *members)
{
    const size_t a = *(const size_t *)left, b = *(const size_t *)right;
    const struct member *all = members;
    const int order = ORDER_BY(fmax(0, all[b].caused_time), fmax(0, all[a].caused_time));
    return order ? order : ORDER_BY(a, b);
}

/* The innermost region that has at least half. */
static size_t region_of_lateness(const struct summary *summary, double caused)
{
    const size_t measure = summary_find_measure(summary, "caused_wait_time");
    size_t region = summary->regions.count - 1;
    while (region && !(tally_declared(&summary->tallies[region], measure) >= caused / 2))
        region--;
    return summary->regions.items[region].kind == KIND_PROGRAM ? 0 : region;
}

void remarks_on_late_ranks(const struct summary *summary, struct strings *remarks)
{
    const double caused = summary_total(summary, "caused_wait_time");
    if (!(caused > LEAST_CAUSED * summary->tallies[0].measures[MEASURE_RANK_TIME]))
        return;
    size_t *order = must_alloc(summary->member_count, sizeof *order);
    for (size_t i = 0; i < summary->member_count; i++)
        order[i] = i;
    qsort_r(order, summary->member_count, sizeof *order, by_caused_time, summary->members);
    struct text sentence = {0};
    double rest = caused;
    for (size_t i = 0; i < summary->member_count && i < NAMED_RANKS && rest > caused / 10; i++) {
        const struct member *member = &summary->members[order[i]];
        text_addf(&sentence, "%s%s for rank %d", i ? ", " : "In collectives the others waited ",
                  figure_of(member->caused_time, "s").text, member->record.rank);
        rest -= member->caused_time;
    }
    if (rest > caused / 10)
        text_addf(&sentence, " and %s for the rest", figure_of(rest, "s").text);
    const size_t region = region_of_lateness(summary, caused);
    char *name = summary->regions.items[region].kind == KIND_USER
                     ? must_strdup(summary->regions.items[region].name)
                     : short_name(summary->regions.items[region].name);
    text_addf(&sentence, region ? "; most of the extra time went to %s." : ".", name);
    strings_add(remarks, sentence.data);
    free(name);
    free(sentence.data);
    free(order);
}

void remark_on_traffic(const struct summary *summary, struct strings *remarks)
{
    const double sent = summary_total(summary, "sent_bytes");
    if (!(sent > 0))
        return;
    char *sentence = must_format(
        "Point-to-point and one-sided messages: %s, of which %s stayed within a node.",
        figure_of(sent, "bytes").text,
        figure_of(summary_total(summary, "sent_bytes_within_node") / sent, "fraction").text);
    strings_add(remarks, sentence);
    free(sentence);
}
