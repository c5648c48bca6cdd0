/* Who first called a parallel region. One in stripped code has no other name. */
#ifndef INST_SOURCES_OPENMP_CALLERS_H
#define INST_SOURCES_OPENMP_CALLERS_H

#include "core/threads.h"
#include "format/writer.h"

struct callers;

/* Those of this thread, which is inside inst. NULL without memory. */
const struct callers *callers_find(struct thread *self);
/* Accepts NULL. */
void callers_emit(const struct callers *callers, struct journal_writer *writer, uint32_t path);

#endif
