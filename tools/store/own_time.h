/* Gives each second of a rank's run to one region, so that the regions' own times add up to it.
 *
 * Outside parallel regions the seconds are the main thread's. Within one they are shared out as the
 * team's threads spent them, waiting included:
 *     own = the threads' own time * the main thread's time in the team / all threads' time in it.
 * A region that only other threads entered runs beside these, and has no own time. */
#ifndef INST_TOOLS_STORE_OWN_TIME_H
#define INST_TOOLS_STORE_OWN_TIME_H

#include "tools/store/table_tally.h"

/* `tallies` is by region, and on entry holds the plain sums over `threads`. */
void share_out_own_time(const struct regions *regions, struct tally *tallies,
                        const struct thread_tally *threads, size_t thread_row_count);

#endif
