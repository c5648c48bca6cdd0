/* Who waited for whom, from a launch's summary. */
#ifndef INST_TOOLS_QUERY_WAITING_H
#define INST_TOOLS_QUERY_WAITING_H

#include "tools/store/summary.h"

/* The sites of MPI communication, or else of locks, in a region and those within it; the most time
 * first. A line that is reached from several regions is one site. The caller clears the result. */
struct site_sums sites_within(const struct summary *summary, size_t region, bool of_locks);
/* The site at which lateness that arose within the region cost most, or NULL. */
const struct site_sum *site_delayed_by(const struct summary *summary, size_t region);
/* The rank that caused most of the waiting at the site, or -1 if none stands out. */
int32_t site_culprit(const struct site_sum *site);
/* The same for all the sites of an MPI call's region. */
int32_t region_culprit(const struct summary *summary, size_t region);

/* Sentences on the ranks that were late, and on traffic within nodes. */
void remarks_on_late_ranks(const struct summary *summary, struct strings *remarks);
void remark_on_traffic(const struct summary *summary, struct strings *remarks);

#endif
