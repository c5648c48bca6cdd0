/* Many runs side by side.
 *
 * Runs are added one at a time, and only a few numbers for each region are kept, so the caller can
 * close one before it opens the next. Their regions are matched into one tree. Runs that differ in
 * ranks or threads are a scaling study (scaling.h), and others a history (history.h). gate.h judges
 * the last run of either. Nothing here prints. */
#ifndef INST_TOOLS_QUERY_COMPARE_COMPARISON_H
#define INST_TOOLS_QUERY_COMPARE_COMPARISON_H

#include "tools/query/query.h"

/* How far a measure, event or metric may grow. */
struct limit {
    char *name;
    double percent;
};

/* It is borrowed, and must outlive the comparison. */
struct comparison_request {
    bool is_weak; /* the problem grows with the threads */
    const struct limit *limits;
    size_t limit_count;
};

/* A value, cut down to what is kept for every region of every run. */
struct reading {
    double number; /* NaN if it is unavailable */
    float margin;  /* see margin_of() */
    uint8_t quality;
    bool is_doubtful;
};

enum kept_column {
    KEPT_TIME,
    KEPT_ACTIVE_TIME, /* without MPI's start-up and end */
    KEPT_OWN_TIME,    /* outside the region's children */
    KEPT_LIMITED,     /* the first limit's quantity; the others' follow */
};

/* The POP model's metrics: the overall ones, then MPI's and OpenMP's. Each of depth 0 is the
 * product of those that follow it. */
enum { POP_OVERALL_FACTORS = 3, POP_FACTORS = 9 };
extern const struct pop_factor {
    const char *name;
    size_t depth;
} pop_factors[POP_FACTORS];

/* What a run knows of a limit's quantity. */
struct limited {
    char *name, *unit; /* NULL if the run does not know the name */
    char *absence;     /* why it has no value, or NULL */
};

struct compared_run {
    char *name, *program, *launch;
    size_t added;   /* how many runs were added before it */
    double started; /* in seconds since 1970, or NaN */
    size_t ranks, threads;
    bool is_imported, is_partial, is_crowded;
    bool is_repeat; /* a later one is the same launch */
    struct reading work, factors[POP_FACTORS];
    struct limited *limited; /* by limit */
    size_t *regions;         /* the comparison's, by the run's own key */
    size_t key_count;
    struct reading *readings; /* see comparison_reading() */
    size_t region_count;
};

struct compared_region {
    char *label;
    bool is_wanted;  /* by any run's filter */
    double named_at; /* the start of the run whose name and line it has */
};

struct comparison {
    struct comparison_request request;
    /* Once finished, by size in a scaling study, and then oldest first. */
    struct compared_run *runs;
    size_t run_count;
    struct regions tree;
    struct compared_region *regions; /* as in the tree */
    bool is_scaling, is_dated;
    size_t last;          /* the newest run */
    struct strings notes; /* on the order, and on what was left out */
};

struct comparison *comparison_create(const struct comparison_request *request);
void comparison_destroy(struct comparison *comparison);
/* `query` is of a job's regions. The run is called by its label, or else by `input`. */
void comparison_add(struct comparison *comparison, struct query *query, const char *input);
/* Call this once, after adding at least one run. */
void comparison_finish(struct comparison *comparison);

/* Unavailable where the run lacks the region. */
struct reading comparison_reading(const struct comparison *comparison, size_t run, size_t region,
                                  size_t column);
/* Whether they are runs of one program. If not, their wholes are not to be compared. Imported
 * counts name no program, and are taken to be of one. */
bool runs_have_one_program(const struct compared_run *run, const struct compared_run *other);
bool runs_have_one_size(const struct compared_run *run, const struct compared_run *other);
/* The region's label, with its parent's if it is not the only one. The caller frees it. */
char *comparison_describe_region(const struct comparison *comparison, size_t region);
/* It has the lower quality of the two. */
struct reading reading_ratio(struct reading above, struct reading below, double factor);
extern const struct reading no_reading;

#endif
