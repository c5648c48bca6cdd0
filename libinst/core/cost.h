/* What inst's own work costs a thread on this machine, counter reads and samples aside. */
#ifndef INST_CORE_COST_H
#define INST_CORE_COST_H

#include "support/base.h"

enum chore {
    CHORE_CLOCK,
    CHORE_ENTRY, /* of any region; the next two include it */
    CHORE_TEAM_MEMBER,
    CHORE_MPI_CALL,
    CHORE_WAIT,
    CHORE_IO_CALL,
    CHORE_SHORTCUT,
    CHORE_TIMING,      /* of a call that takes a shortcut */
    CHORE_COLD_RETURN, /* to inst's code from a system call, which empties the predictors */
    CHORE_COUNT,
};

/* In ticks. */
extern double costs[CHORE_COUNT] HIDDEN;
/* The share of a thread's time that has gone to samples and to the flusher. */
extern _Atomic double background_share HIDDEN;

void costs_calibrate(void);

#endif
