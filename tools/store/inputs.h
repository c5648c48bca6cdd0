/* The files that a user names, sorted into launches. Only an index is kept in memory; parts are
 * read one at a time. */
#ifndef INST_TOOLS_STORE_INPUTS_H
#define INST_TOOLS_STORE_INPUTS_H

#include "tools/store/recover.h"
#include "tools/store/store.h"

struct input_file {
    char *path;
    bool is_journal;
    struct parts recovered; /* of a journal, while they are kept */
};

struct share_process {
    uint64_t id;
    int32_t rank;
};

/* A part, with those of its processes that belong to one launch. */
struct share {
    size_t file, part;
    char *node;
    bool was_split; /* the part has the id of another piece of its launch */
    struct share_process *processes;
    size_t process_count;
};

struct launch_entry {
    char *id, *program;
    double started;
    bool is_side_process; /* one that ran beside a rank, and need not have run on all */
    struct share *shares;
    size_t share_count, rank_count;
    struct summary *ready; /* if it is known already, for inputs_summary() to hand out once */
};

struct inputs {
    struct input_file *files;
    struct launch_entry *launches; /* oldest first */
    size_t file_count, launch_count;
    struct strings problems; /* files that could not be read, in whole or in part */
    bool joined;             /* the launches are read as passes of the first */
    struct symbols *symbols;
    size_t kept_rows;
    struct store *open_store;
    size_t open_file;
};

/* A part being read. It belongs to the inputs or to this loan. */
struct loan {
    const struct part *part;
    struct part *owned;
    bool *included; /* by process */
};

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
void loan_return(struct loan *loan);
/* The share's file, or NULL for a journal. It stays open until another is asked for. */
struct store *inputs_store(struct inputs *inputs, const struct share *share);

/* NULL if the share cannot be read. */
struct summary *inputs_share_summary(struct inputs *inputs, size_t launch, size_t share);
/* The same for a share of `file` in a process that has no index. Problems are not recorded. */
struct summary *share_summary_alone(struct input_file *file, const struct share *share,
                                    struct symbols *symbols);
/* Completes the sum of a launch's shares. */
void inputs_finish_summary(const struct inputs *inputs, size_t launch, struct summary *summary);
/* The launch's summary, from a merged file if it has one. NULL if none of it can be read. */
struct summary *inputs_summary(struct inputs *inputs, size_t launch);

/* For this folder's own use. */
bool inputs_read_part(struct inputs *inputs, const struct share *share, struct loan *loan);
void inputs_index(struct inputs *inputs);
/* For a journal that has just been recovered. It also records what that has lost. */
void inputs_keep_or_drop(struct inputs *inputs, struct input_file *file);
struct part *inputs_joined_part(struct inputs *inputs, const struct loan *base);

#endif
