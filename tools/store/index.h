/* Decides which launch each process belongs to.
 *
 * A process found in several files counts once, in its newest state. When a rank ran several
 * programs, the one that used MPI is the launch's, and the others form launches of their own. The
 * pieces of a split srun step become one launch. */
#ifndef INST_TOOLS_STORE_INDEX_H
#define INST_TOOLS_STORE_INDEX_H

#include "tools/store/input_parts.h"

/* Reads the processes of all files, and fills the launches in. */
void inputs_index(struct inputs *inputs);

#endif
