/* The index of a command's input files, and reading a part that it points to.
 *
 * One HDF5 file is open at a time. Small journals are recovered once and kept; others are read
 * again for each part. What cannot be read is added to the problems, and the command goes on. */
#ifndef INST_TOOLS_STORE_INPUT_PARTS_H
#define INST_TOOLS_STORE_INPUT_PARTS_H

#include "tools/store/recover.h"
#include "tools/store/store.h"
#include "tools/store/survey.h"

struct input_file {
    char *path;
    bool is_journal;
    struct parts recovered; /* of a journal, while they are kept */
};

struct process_ref {
    uint64_t id;
    int32_t rank;
};

/* A part, with those of its processes that belong to one launch. */
struct part_ref {
    size_t file, part;
    char *node;
    bool was_split; /* the part has the id of another piece of its launch */
    struct process_ref *processes;
    size_t process_count;
};

struct launch_entry {
    char *id, *program;
    double started;
    bool is_side_process; /* one that ran beside a rank, and need not have run on all */
    struct part_ref *parts;
    size_t part_count, rank_count;
    struct summary *ready; /* if it is known already, for inputs_summary() to hand out once */
    struct survey *survey; /* made when first needed */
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

/* A part being read. Unless it is `owned`, it belongs to the inputs. */
struct opened_part {
    const struct part *part;
    struct part *owned, *with_waits;
    bool *included; /* by process */
};

/* On failure the problem is recorded. */
bool inputs_read_part(struct inputs *inputs, const struct part_ref *ref, enum extent extent,
                      struct opened_part *opened);
void opened_part_close(struct opened_part *opened);
/* The part's file, or NULL for a journal. It stays open until another is asked for. */
struct store *inputs_store(struct inputs *inputs, const struct part_ref *ref);
/* For a journal that has just been recovered. It also records what that has lost. */
void inputs_keep_or_drop(struct inputs *inputs, struct input_file *file);
/* Takes the text over. */
void inputs_add_problem(struct inputs *inputs, char *text);

#endif
