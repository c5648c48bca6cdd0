/* The result model. A part holds the processes of one launch on one node that counted the same
 * events and declared the same tables. It owns its arrays and strings; no string is NULL. */
#ifndef INST_TOOLS_STORE_PART_H
#define INST_TOOLS_STORE_PART_H

#include "format/layout.h"
#include "support/dict.h"
#include "support/text.h"
#include "tools/store/part_table.h"

enum fact {
    FACT_LAUNCH,
    FACT_NODE,
    FACT_PROGRAM,
    FACT_COMMAND,
    FACT_JOB,
    FACT_PROCESSOR,
    FACT_ARCH,
    FACT_ORIGIN, /* measured, imported or synthetic */
    FACT_METHOD,
    FACT_ANALYSES,
    FACT_METRICS,
    FACT_EVENTS,
    FACT_CONSTANTS,
    FACT_DEFINITIONS,
    FACT_HOSTS, /* that the launcher said it would use */
    FACT_LABEL, /* the user's name for the run */
    FACT_COUNT,
};
extern const char *const fact_names[FACT_COUNT];
extern const char *const kind_names[KIND_COUNT + 1];

struct event {
    char *name, *unit, *cause;
    uint32_t scope;
    uint64_t period; /* of a sampled event; 0 if it adapted */
};

/* The source of a parallel region without a name starts like this, and goes on with a function. */
#define CALLED_FROM "called from "

struct region {
    int32_t parent; /* -1 for the program, which comes first; parents precede their children */
    uint32_t kind;
    char *name, *source;
};

/* MPI's start and end are no communication, and neither is MPI-IO. */
bool region_sets_up_mpi(const struct region *region);
bool region_communicates(const struct region *region);

struct regions {
    struct region *items;
    size_t count;
    struct dict index; /* built by regions_add() when first needed */
};

/* Finds or adds the region. Regions match by parent, kind and name. */
size_t regions_add(struct regions *regions, int32_t parent, uint32_t kind, const char *name,
                   const char *source);
/* NO_INDEX if it is not there. */
size_t regions_find(struct regions *regions, int32_t parent, uint32_t kind, const char *name);
/* Whether the root stands for a launch of several programs, each of which is a region below it. */
bool regions_have_programs(const struct regions *regions);
/* Puts a new root above the only program. Every region moves up by one position. */
void regions_add_root(struct regions *regions);
/* For each of `from`, its position in `into`, where it is added if `may_add`, or else NO_INDEX.
 * If `into` has several programs, a lone one goes among them. The caller frees the array. */
size_t *regions_map(struct regions *into, const struct regions *from, bool may_add);
void regions_clear(struct regions *regions);

struct process {
    struct rank_record record;
    uint64_t first_row, row_count; /* its rows, in order of thread and then region */
    char *notes;                   /* one per line */
};

struct row {
    int32_t rank;
    uint32_t thread, region, flags;
    uint64_t calls;
    double time, wait_time, overhead_time;
};

/* An instruction that was sampled. */
struct site {
    char *module, *build_id, *function, *inlined, *file;
    uint32_t line;
    uint64_t offset;
};

struct sample {
    uint32_t process, thread, region, event, site;
    uint64_t samples, events;
};

struct sample_total {
    uint32_t process, event;
    uint64_t exact_count, lost, throttles;
    uint64_t counted_time, missed_time;
    uint32_t skid; /* enum skid */
};

/* What a process's key stands for, in the tables with that dimension. */
struct label {
    uint32_t process, dimension, key;
    char *name;
};

enum { DEEPEST_FRAME = 2000 };

struct part {
    char *facts[FACT_COUNT];
    struct regions regions;
    struct regions frames; /* a tree of functions below the program, or none */
    struct event *events, *sampled;
    struct process *processes;
    struct row *rows;
    struct site *sites;
    struct sample *samples;
    struct sample_total *sample_totals;
    size_t event_count, sampled_count, process_count, row_count, site_count, sample_count,
        sample_total_count;
    struct part_table *tables;
    struct label *labels; /* in order of process, dimension and key */
    size_t table_count, label_count;
    /* A value for each row and event. */
    double *counts;
    float *coverage, *errors;
};

struct part *part_create(void);
void part_destroy(struct part *part);
void fact_set(char **facts, enum fact fact, const char *value);
void event_copy(struct event *into, const struct event *from);
/* Adds a row to the last process, with every count missing. Events must all be there by now. */
size_t part_add_row(struct part *part, uint32_t thread, uint32_t region);
/* The position of the process's row, or NO_INDEX. */
size_t part_find_row(const struct part *part, const struct process *process, uint32_t thread,
                     uint32_t region);
/* NULL if the part's processes did not declare it. */
struct part_table *part_find_table(const struct part *part, const char *name);
/* The same, but also NULL unless it has those dimensions and begins with those columns. */
const struct part_table *part_known_table(const struct part *part, const struct table *known);
/* Call this after adding labels. */
void part_sort_labels(struct part *part);
/* NULL if the key has none. */
const char *part_label(const struct part *part, size_t process, enum dimension dimension,
                       uint32_t key);
/* Whether every position in the part points inside it. */
bool part_is_consistent(const struct part *part);

#endif
