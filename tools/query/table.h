/* What a query needs of a table, and all that it knows of one.
 *
 * A table has keys, and for each key the sums over some set of threads. The sums are of a type that
 * only the table knows: the query adds them up into groups, and asks what a measure or an event's
 * column comes to in them. Formulas, spreads, sorting and findings follow from that. A new table is
 * thus one file with one `struct table_type`. */
#ifndef INST_TOOLS_QUERY_TABLE_H
#define INST_TOOLS_QUERY_TABLE_H

#include "metrics/evaluator.h"
#include "metrics/selection.h"
#include "tools/query/breakdown.h"
#include "tools/query/request.h"
#include "tools/query/results.h"

/* One key's sums over some set of threads. It borrows the sums. */
struct query_row {
    const void *sums;
    size_t key;
    size_t nodes;    /* whole nodes in the set; 0 for a rank or thread */
    uint64_t serial; /* no other row has it, so that values can be cached while sums are reused */
    bool is_empty;   /* none of the threads has this key */
};

/* One rank's rows, which last as long as the visit. */
struct rank_rows {
    const char *node;
    int32_t rank;
    const struct query_row *rows; /* by key, over the rank's threads */
    const struct thread_row {
        uint32_t thread;
        struct query_row row;
        const char *name; /* or NULL */
    } * threads;          /* in order of thread */
    size_t thread_row_count;
};
typedef void (*rank_rows_visitor)(void *context, const struct rank_rows *rank);

/* A table of one launch. Its type's `open` fills in everything from `state` on. */
struct query_table {
    const struct table_type *type;
    struct results *results;
    uint64_t rows_made;

    void *state;
    const struct regions *keys;
    const void *job_sums; /* an array by key, over all threads */
    bool *wanted;         /* by key: whether the filter lets it through; freed with the table */
    const struct count_column *columns;
    size_t column_count;
    const char *asked_events; /* those of the columns that the run was asked for, with commas */
    const char *absence;      /* what follows the name of an event that has no column */
    struct strings notes;
};

/* A site, a size or a pair of ranks. What does not apply is NULL or NaN. */
struct call_place {
    char *call, *function, *source;
    uint32_t kind; /* of region that the call is, or is in */
    double size, rank, peer;
};

/* What a key is about, where its name alone does not say. */
struct key_place {
    size_t region;                 /* in the summary, or NO_INDEX */
    const char *file;              /* or NULL */
    double start, end;             /* in seconds from the launch, or NaN */
    const struct call_place *call; /* or NULL */
};

/* A function that is marked optional may be NULL. */
struct table_type {
    size_t sums_size;
    bool (*open)(struct query_table *table, const struct query_request *request,
                 struct error *error);
    /* Optional. It is called if there is a `state`, even if `open` failed. */
    void (*close)(struct query_table *table);

    /* Optional, for a table with empty rows. */
    bool (*is_empty)(const void *sums);
    /* Optional, for a table with events: whether any of the row's threads ran on this processor
     * model of the summary. */
    bool (*has_model)(const struct query_table *table, const struct query_row *row, size_t model);
    /* The value's note must last as long as the table. */
    struct value (*count)(const struct query_table *table, const struct query_row *row,
                          size_t column);
    /* Optional. NaN where it is unknown. */
    double (*measure)(const void *sums, enum measure measure);
    /* Optional: one of the summary's declared measures, or NaN, and whether every thread gave it.
     */
    double (*declared)(const void *sums, size_t measure, bool *is_whole);
    /* Optional: the number of samples behind a count. */
    double (*samples)(const void *sums, size_t column);
    /* Optional. */
    const struct marks *(*marks)(const void *sums);
    /* Optional, for keys that are neither regions nor code. Such a table has no findings, and its
     * rows list only the quantities that they have. */
    struct key_place (*place)(const struct query_table *table, size_t key);

    /* Optional, for a table that can be grouped more finely than by job. It visits the ranks of one
     * node, or with NULL of all. */
    void (*scan)(struct query_table *table, const char *node, rank_rows_visitor visit,
                 void *context);
    /* Optional, for a table whose keys include their children: the sums without those. */
    void (*self)(const struct query_table *table, const struct query_row *rows, size_t key,
                 const struct index_set *children, void *self);
    /* Needed with either of those two. `reset` empties sums, which may be all zeros. */
    void (*reset)(const struct query_table *table, void *sums);
    void (*add)(void *into, const void *from);
    void (*release)(void *sums);
};

/* The results must outlive the table. */
struct query_table *query_table_open(struct results *results, const struct query_request *request,
                                     struct error *error);
void query_table_close(struct query_table *table);
/* The row is valid until its sums change. */
struct query_row query_table_row(struct query_table *table, const void *sums, size_t key,
                                 size_t nodes);

/* An array of empty sums of the table's type. */
void *sums_create(const struct query_table *table, size_t count);
void *sums_at(const struct query_table *table, void *sums, size_t index);
void sums_destroy(const struct query_table *table, void *sums, size_t count);

#endif
