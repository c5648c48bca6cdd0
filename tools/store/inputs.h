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
bool inputs_borrow(struct inputs *inputs, size_t launch, size_t share, struct loan *loan);
/* The same, but it also fails if the launch's `summary` lacks the part's processor or events. */
bool inputs_borrow_within(struct inputs *inputs, size_t launch, size_t share,
                          const struct summary *summary, struct loan *loan);

/* NULL if the share cannot be read. */
struct summary *inputs_share_summary(struct inputs *inputs, size_t launch, size_t share);
/* The same for a share of `file` in a process that has no index. Problems are not recorded. */
struct summary *share_summary_alone(struct input_file *file, const struct share *share,
                                    struct symbols *symbols);
/* Completes the sum of a launch's shares. */
void inputs_finish_summary(const struct inputs *inputs, size_t launch, struct summary *summary);
/* The launch's summary, from a merged file if it has one. NULL if none of it can be read. */
struct summary *inputs_summary(struct inputs *inputs, size_t launch);

#endif
