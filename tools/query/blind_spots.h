/* What follows when inst has not seen all of a job's MPI calls.
 *
 * Time in a call that inst missed looks like work, so a job that waits for one rank would seem to
 * be perfectly balanced. Every measure that has MPI's time taken out is then doubtful, and so is
 * every metric made from one. */
#ifndef INST_TOOLS_QUERY_BLIND_SPOTS_H
#define INST_TOOLS_QUERY_BLIND_SPOTS_H

#include "metrics/evaluator.h"
#include "tools/store/summary.h"

/* A lone rank waits for nobody, so its sight is always whole. */
enum mpi_sight { SIGHT_WHOLE, SIGHT_IN_PART, SIGHT_NONE };

enum mpi_sight mpi_sight_of(const struct summary *summary);
/* The measure's value, with the quality that this sight leaves it. */
struct value with_mpi_sight(struct value value, enum measure measure, enum mpi_sight sight);
/* Nor can a rank that is off its CPU be told from one that is late, which this declared measure's
 * value then says. */
struct value with_crowding(struct value value, const char *measure, const struct summary *summary);
void remark_on_unseen_mpi(const struct summary *summary, struct strings *remarks);

#endif
