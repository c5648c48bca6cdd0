/* One region's sums over some set of threads: one, a rank's, a node's or a job's.
 *
 * A tally has the measures that the store derives from calls and times, those that sources declare,
 * and the counts of events. Adding the tallies of two sets gives that of their union. Declared
 * measures and counts say how many threads they stand for, so a sum with holes is known as such. */
#ifndef INST_TOOLS_STORE_TALLY_H
#define INST_TOOLS_STORE_TALLY_H

#include "metrics/measures.h"

/* Threads weigh by their time at work, so that those with no count can be made up for. */
struct count_sum {
    double count, variance;
    double weight;  /* of the threads that have a count */
    double covered; /* the same, times their coverage */
    double samples;
};

struct declared_sum {
    double number;       /* NaN if no thread has a value */
    uint32_t threads;    /* that it stands for */
    int32_t rank;        /* that has it, if it is the largest or smallest */
    uint8_t method;      /* the combination by which tally_add() adds it */
    bool has_gap;        /* some value within it was unknown */
    bool is_of_one_node; /* node-wide, so that any thread's value stands for all */
};

struct marks {
    uint32_t flags; /* every row_flag among the threads */
    int32_t slowest_rank, busiest_rank;
    uint32_t open_threads; /* that were in this very region at the end; the first of them follows */
    int32_t open_rank;
    uint32_t open_thread;
};

struct tally {
    double measures[MEASURE_COUNT]; /* NaN where unknown */
    struct marks marks;
    size_t width;
    struct count_sum *sums; /* by column of the summary */
    size_t declared_count;
    struct declared_sum *declared; /* by declared measure of the summary */
};

/* Where another summary's columns and declared measures lie in this one. A measure whose position
 * is NO_INDEX is left out. */
struct tally_map {
    const size_t *columns, *declared;
};

/* Empties a tally, which may be all zeros, and makes room for `width` columns. */
void tally_reset(struct tally *tally, size_t width);
void tally_widen(struct tally *tally, size_t width);
void tally_clear(struct tally *tally);
bool tally_is_empty(const struct tally *tally);
/* `map` is NULL for tallies of one summary. A node-wide measure counts once, which is right within
 * a node; summary_finish() combines the nodes. */
void tally_add(struct tally *into, const struct tally *from, const struct tally_map *map);
/* Adds a program to the root of an MPMD launch, which takes no time of its own. */
void tally_add_to_root(struct tally *root, const struct tally *program,
                       const struct tally_map *map);
/* Zeros for a column that the tally never met. */
struct count_sum tally_sum(const struct tally *tally, size_t column);

/* A declared measure's value. NaN if there is none, or if `measure` is NO_INDEX. */
double tally_declared(const struct tally *tally, size_t measure);
/* Whether that value, or the lack of one, stands for all of the tally's threads. */
bool tally_declared_is_whole(const struct tally *tally, size_t measure);
/* The sum, added if need be. It is valid until another is added. */
struct declared_sum *tally_declared_sum(struct tally *tally, size_t measure);
void declared_sum_add(struct declared_sum *into, const struct declared_sum *from,
                      enum combination method);
/* How readings of one and the same thing become one, whatever their order. */
enum combination combination_of_copies(enum combination method);

struct tally *tallies_create(size_t count, size_t width);
void tallies_destroy(struct tally *tallies, size_t count);

#endif
