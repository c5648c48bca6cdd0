/* Which group has the counters, when groups take turns.
 *
 * Each round is a fresh random permutation of the groups, so that no period of the program can lock
 * onto it. A turn ends at an entry of the region that opened it, and so holds whole steps. */
#ifndef INST_ESTIMATOR_SCHEDULE_H
#define INST_ESTIMATOR_SCHEDULE_H

#include "estimator/ledger.h"

/* Before an entry. */
void schedule_entry(struct reader *reader, const struct ledger *ledger, int64_t now);
/* Before a barrier or the like, which is the only boundary in one long parallel region. */
void schedule_wait(struct reader *reader, int64_t now);
/* Before an entry of a team's worker, which changes groups when its master does. */
void schedule_follow(struct reader *reader, size_t group, uint64_t master_turn, int64_t now);

#endif
