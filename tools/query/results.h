/* One launch's results, which every query of it reads. The summary is held in memory. Whatever is
 * finer is streamed from the inputs, one part at a time, so memory does not grow with the ranks. */
#ifndef INST_TOOLS_QUERY_RESULTS_H
#define INST_TOOLS_QUERY_RESULTS_H

#include "tools/store/inputs.h"
#include "tools/store/walk.h"

struct results;

/* The inputs must outlive the results. Fails if nothing of the launch can be read. */
struct results *results_open(struct inputs *inputs, size_t launch, struct error *error);
void results_close(struct results *results);

const struct summary *results_summary(const struct results *results);
const struct inputs *results_inputs(const struct results *results);
const struct launch_entry *results_launch(const struct results *results);
/* Whether a rank or file is missing, or a rank did not end in order. */
bool results_are_partial(const struct results *results);
/* A measure of the whole program on all ranks, or NaN. */
double results_total(const struct results *results, enum measure measure);

/* A part of the launch, which lasts as long as the visit. */
struct launch_part {
    const struct part *part;
    const bool *included;  /* by process: whether it is of this launch */
    const size_t *regions; /* by the part's region: the summary's, or NO_INDEX */
    size_t model;          /* among the summary's */
};
typedef void (*part_visitor)(void *context, const struct launch_part *part);

/* Both skip a part that cannot be read, and add it to the inputs' problems. */
void results_visit_parts(struct results *results, part_visitor visit, void *context);
/* The ranks of one node, or with NULL of all. */
void results_visit_ranks(struct results *results, const char *node, rank_visitor visit,
                         void *context);

#endif
