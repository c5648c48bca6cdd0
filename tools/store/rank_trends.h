/* What a rank's time axis shows: steps that get longer, and memory that keeps growing.
 *
 * A step is a region that is entered again and again. In a program without one, it is the time from
 * one MPI call to the next from the same site. Where other regions come or go at the change, the
 * program has entered another phase, and that is no slowdown. */
#ifndef INST_TOOLS_STORE_RANK_TRENDS_H
#define INST_TOOLS_STORE_RANK_TRENDS_H

#include "tools/store/causes.h"

void rank_trends_derive(const struct rank_causes *causes);

#endif
