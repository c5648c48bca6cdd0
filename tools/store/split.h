/* Finds the pieces of an srun step that inst 1.0.0 recorded as several launches. */
#ifndef INST_TOOLS_STORE_SPLIT_H
#define INST_TOOLS_STORE_SPLIT_H

#include "support/text.h"

/* The processes that have one launch id. */
struct piece {
    const char *id, *job;
    int32_t size, first_rank, rank_count;
    double started, updated;
    size_t whole; /* the position of the piece that names its launch */
};

/* Sets each piece's `whole`: its own position, or that of its step's piece with the lowest rank. */
void pieces_reunite(struct piece *pieces, size_t count);
/* For each of `ids`, whether it belongs to the same step of the job as the first, after a
 * briefer search. The caller frees the array. */
bool *pieces_of_first(const char *job, const struct strings *ids);

#endif
