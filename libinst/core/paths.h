/* The process's tree of call paths. It only grows, and is read without a lock. */
#ifndef INST_CORE_PATHS_H
#define INST_CORE_PATHS_H

#include "format/layout.h"

enum {
    MAX_DEPTH = 100,
    MAX_NAMES_PER_PARENT = 2000,
    MAX_NAMED_PATHS = 16000,             /* user regions and functions */
    MAX_PLAIN_PATHS = 20000,             /* with OpenMP regions and MPI calls */
    MAX_PATHS = 2 * MAX_PLAIN_PATHS + 2, /* each may get a child that the excess folds into */
    MAX_NAME_LENGTH = 4096,
};

/* What tells a region from its siblings: the key, or without one the name's content. */
struct region_id {
    const void *key;
    const char *name;
    enum region_kind kind;
    bool is_return_address;
};

struct path {
    struct region_id region;
    const struct path *parent, *next_in_bucket;
    uint32_t id, depth;
    bool is_fold; /* it stands for all that is past a limit */
    struct path_record record;
    _Atomic uint32_t named_children;
    const struct path *_Atomic fold;
};

bool paths_start(void);
/* Finds or adds the child. Past a limit it is the parent's fold; without memory, NULL. */
const struct path *path_child(const struct path *parent, const struct region_id *region);
/* Parents come before their children; the program is 0. */
uint32_t path_count(void);
const struct path *path_at(uint32_t id);

#endif
