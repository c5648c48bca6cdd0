/* From a ledger to a total for each event. Safe on any thread, and in a signal handler. */
#ifndef INST_ESTIMATOR_TOTALS_H
#define INST_ESTIMATOR_TOTALS_H

#include "estimator/ledger.h"

/* Fills an estimate for each event. An open entry counts up to the last read of `owner`, which may
 * be NULL. `bypassed` entries were short, and the ledger was not told of them. Returns whether any
 * entry went unread. */
bool ledger_totals(const struct scheme *scheme, const struct ledger *ledger, uint64_t bypassed,
                   const struct account *account, const struct reader *owner, int64_t now,
                   struct estimate *estimates);
uint64_t ledger_reads(const struct ledger *ledger);

#endif
