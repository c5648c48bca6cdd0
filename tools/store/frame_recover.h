/* Turns a snapshot's tree of return addresses into the part's tree of functions.
 *
 * Inlined functions get frames of their own. The C library and the kernel get none, so their time
 * is their caller's. Neither do inst and the OpenMP runtime where they only pass a call on.
 * Everything within an MPI call is one frame, and so is a call into a language's library. */
#ifndef INST_TOOLS_STORE_FRAME_RECOVER_H
#define INST_TOOLS_STORE_FRAME_RECOVER_H

#include "format/reader.h"
#include "tools/store/naming.h"

/* Fills in the naming's `frames`. Its paths must all be there. */
void frames_recover(struct naming *naming, const struct snapshot *snapshot);

#endif
