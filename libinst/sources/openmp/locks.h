/* Waits for locks, critical sections and ordered blocks, by site. */
#ifndef INST_SOURCES_OPENMP_LOCKS_H
#define INST_SOURCES_OPENMP_LOCKS_H

#include "core/source.h"
#include "format/calls.h"
#include "support/shared.h"

/* In each cell. */
struct locks {
    struct lock_site *_Atomic newest;
    uint32_t count;
};

void locks_add(struct locks *locks, enum lock_construct construct, const void *return_address,
               int64_t ticks);
/* Writes the rows of `lock_sites` for this thread and region, and returns their seconds. */
double locks_emit(const struct locks *locks, struct journal_writer *writer, uint32_t table,
                  uint32_t thread, uint32_t region);

#endif
