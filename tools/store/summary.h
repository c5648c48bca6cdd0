/* A launch, summed over its ranks. Summaries of parts add up to the launch's.
 *
 * It has a tally for each region, and says what the tallies' positions mean: an event on a
 * processor model for each column, and a name for each declared measure. Parts differ in all of
 * these, so adding one matches them by name. */
#ifndef INST_TOOLS_STORE_SUMMARY_H
#define INST_TOOLS_STORE_SUMMARY_H

#include "tools/store/site_sums.h"
#include "tools/store/stack_sums.h"
#include "tools/store/tally.h"

struct processor_model {
    char *arch, *processor, *constants;
    uint32_t presence; /* a nameless column that holds the weight of all this model's threads */
};

/* One event on one processor model. */
struct count_column {
    struct event event;
    uint32_t model;
};

struct member {
    struct rank_record record;
    uint32_t node;
    double busy_time;   /* outside MPI */
    double caused_time; /* others' waiting for it, or NaN */
};

struct note {
    char *text;
    int32_t first_rank;
    uint32_t ranks;
};

/* What one part gave for a node-wide measure. */
struct node_value {
    size_t measure, region, node;
    double number;
};

struct summary {
    char *facts[FACT_COUNT];
    struct processor_model *models;
    struct count_column *columns;
    struct regions regions;
    struct tally *tallies; /* by region */
    struct member *members;
    struct note *notes;
    size_t model_count, column_count, tally_count, member_count, note_count;
    struct part_column *declared;   /* the measures that sources declared */
    struct node_value *node_values; /* until summary_finish() */
    size_t declared_count, node_value_count;
    struct site_sums sites;
    struct stack_sums stacks;
    struct strings nodes;
    struct dict node_index;
    int32_t expected_ranks;
    bool has_samples;
};

struct summary *summary_create(void);
void summary_destroy(struct summary *summary);
/* One with the part's facts, regions and measures, some more measures, and no ranks yet. */
struct summary *summary_create_for(const struct part *part, const struct part_column *derived,
                                   size_t derived_count);
/* `tallies` is by region. */
void summary_add_rank(struct summary *summary, const struct process *process,
                      const struct tally *tallies);
/* `from` is the summary of one part. */
void summary_add(struct summary *into, const struct summary *from);
/* Sorts the members by rank and works out what needs them all. */
void summary_finish(struct summary *summary);

/* These find or add, and return a position. */
size_t summary_node(struct summary *summary, const char *name);
size_t summary_model(struct summary *summary, const char *arch, const char *processor,
                     const char *constants);
size_t summary_column(struct summary *summary, size_t model, const struct event *event);
size_t summary_region(struct summary *summary, int32_t parent, uint32_t kind, const char *name,
                      const char *source);

/* A declared measure's position, or NO_INDEX. The first takes the name as people type it. */
size_t summary_find_measure(const struct summary *summary, const char *name);
size_t summary_exact_measure(const struct summary *summary, const char *name);
/* The measure that a column adds to. NO_INDEX if there is none, or one of that name has another
 * unit or combines in another way. */
size_t summary_match_measure(const struct summary *summary, const struct part_column *column);
/* A declared measure on the job's row of the program, or NaN. */
double summary_total(const struct summary *summary, const char *name);

/* The node whose quickest rank most outlasts the typical node, and by how many seconds. */
size_t summary_slow_node(const struct summary *summary, double *excess);
/* Where the most threads share a CPU. The numbers are NaN if that is unknown. */
struct crowd {
    double threads, cpus;
    size_t node;
};
struct crowd summary_crowd(const struct summary *summary);
double median(double *values, size_t count);

#endif
