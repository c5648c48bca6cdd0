/* The processes that share a merge. `inst` is a crew of one; its MPI twin supplies a real one. */
#ifndef INST_TOOLS_MERGE_CREW_H
#define INST_TOOLS_MERGE_CREW_H

#include "support/base.h"

struct crew {
    size_t rank, size;
    /* To rank 0, which receives each sender's messages in order and frees them. */
    void (*send)(const void *bytes, size_t size);
    void *(*receive)(size_t from, size_t *size);
};

extern struct crew crew;

#endif
