/* The files that a user names, sorted into launches. Only an index is kept in memory; parts are
 * read one at a time. */
#ifndef INST_TOOLS_STORE_INPUTS_H
#define INST_TOOLS_STORE_INPUTS_H

#include "tools/store/input_parts.h"

/* Folders are searched for results, except the file `skipped`, which may be NULL. Fails only if
 * a path does not exist or nothing can be read. */
struct inputs *inputs_open(const struct strings *paths, const char *skipped, struct error *error);
void inputs_close(struct inputs *inputs);
/* From now on there is one launch, which has the events of all. */
bool inputs_join(struct inputs *inputs, struct error *error);
size_t inputs_launch_count(const struct inputs *inputs);

/* On failure the problem is recorded. */
bool inputs_open_part(struct inputs *inputs, size_t launch, size_t position,
                      struct opened_part *opened);
/* The same, with the tables of waiting. It also fails if the launch's `summary` lacks the part's
 * processor or events. */
bool inputs_open_part_within(struct inputs *inputs, size_t launch, size_t position,
                             const struct summary *summary, struct opened_part *opened);

/* NULL if the part cannot be read. The first serves to spread the work of the launch's survey,
 * which is otherwise made when it is needed. */
struct survey *inputs_part_survey(struct inputs *inputs, size_t launch, size_t position);
struct summary *inputs_part_summary(struct inputs *inputs, size_t launch, size_t position);
/* Completes the sum of a launch's parts. */
void inputs_finish_summary(const struct inputs *inputs, size_t launch, struct summary *summary);
/* The launch's summary, from a merged file if it has one. NULL if none of it can be read. */
struct summary *inputs_summary(struct inputs *inputs, size_t launch);

#endif
