/* A lane's cells, turned into a row for each path. Safe on any thread, and in a signal handler. */
#ifndef INST_CORE_ROWS_H
#define INST_CORE_ROWS_H

#include "core/lanes.h"
#include "core/source.h"

/* `rows` has room for the first `count` paths. */
void rows_fill(const struct lane *lane, int64_t now, struct row *rows, uint32_t count);

#endif
